/* A tile, or its transpose, times a few columns. dgemm would spend as long copying the tile as multiplying it. */
#include "kernels/variant.h"

static constexpr int WIDEST = 6;

/* sums[s, c] += the sum over k of values(s, k) weights(k, c), where each s is a vector of the tile's rows. In the
 * transposed product each s is a column of the tile, and each k a vector of its rows. */
struct product {
    const scalar *values, *weights;
    scalar *out;
    size_t rows, length, depth, weight_stride, out_stride;
};

INLINE void product_block(const struct product *product, size_t first, size_t strip, size_t wide, bool transposed) {
    const size_t across = transposed ? product->rows : LANES, along = transposed ? LANES : product->rows;
    real sums[WIDEST][STRIP] = {0};
    const scalar *values = product->values + first * across;
    for (size_t k = 0; k < product->depth; k++, values += along) UNROLLED
        for (size_t c = 0; c < wide; c++) {
            const scalar *weights = product->weights + c * product->weight_stride;
            const real weight = transposed ? real_load(weights + k * LANES) : real_of(weights[k]);
            UNROLLED for (size_t s = 0; s < strip; s++)
                sums[c][s] = real_mul_add(real_load(values + s * across), weight, sums[c][s]);
        }
    UNROLLED for (size_t c = 0; c < wide; c++) UNROLLED
        for (size_t s = 0; s < strip; s++) {
            scalar *out = product->out + c * product->out_stride + (first + s) * LANES;
            real_store(out, real_add(real_load(out), sums[c][s]));
        }
}

INLINE void product_columns(const struct product *product, size_t wide, bool transposed) {
    size_t s = 0;
    for (; s + STRIP <= product->length; s += STRIP)
        product_block(product, s, STRIP, wide, transposed);
    for (; !transposed && s < product->length; s++)
        product_block(product, s, 1, wide, transposed);
}

/* In groups of columns that are as even as can be. */
INLINE void each_group(struct product product, size_t width, bool transposed) {
    for (size_t groups = (width + WIDEST - 1) / WIDEST; groups > 0; groups--) {
        const size_t wide = width / groups;
        UNROLLED for (size_t constant = 1; constant <= WIDEST; constant++)
            if (wide == constant)
                product_columns(&product, constant, transposed);
        product.weights += wide * product.weight_stride;
        product.out += wide * product.out_stride;
        width -= wide;
    }
}

void VARIANT(multiply)(const struct tile *tile, size_t depth, struct sheaf weights, struct sheaf out, size_t width) {
    each_group((struct product){tile->value, weights.values, out.values, tile->rows, tile->rows / LANES, depth,
                                weights.stride, out.stride},
               width, false);
}

void VARIANT(multiply_transposed)(const struct tile *tile, struct sheaf weights, scalar *lanes, size_t width) {
    each_group((struct product){tile->value, weights.values, lanes, tile->rows, tile->columns, tile->rows / LANES,
                                weights.stride, tile->columns * LANES},
               width, true);
}
