/* The loops around a kernel, blocked for registers, and this instruction set's table. */
#include "kernels/list.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* Each block keeps STRIP vectors of rows for up to WIDE columns in registers. */
enum { STRIP = 2, WIDE = 4, WIDEST = 6 };

INLINE void pair_block(const struct pairs *pairs, size_t i, size_t j, size_t strip, size_t wide, bool distance,
                       double *out, size_t out_stride) {
    real sums[WIDE][STRIP] = {0};
    const double *rows = pairs->rows + i, *columns = pairs->columns + j * pairs->d;
    for (size_t k = 0; k < pairs->d; k++, rows += pairs->stride)
        UNROLLED for (size_t c = 0; c < wide; c++) {
            const real z = real_of(columns[c * pairs->d + k]);
            UNROLLED for (size_t s = 0; s < strip; s++) {
                const real x = real_load(rows + s * LANES), difference = real_sub(x, z);
                sums[c][s] =
                    distance ? real_mul_add(difference, difference, sums[c][s]) : real_mul_add(x, z, sums[c][s]);
            }
        }
    UNROLLED for (size_t c = 0; c < wide; c++) UNROLLED for (size_t s = 0; s < strip; s++)
        real_store(out + (j + c) * out_stride + i + s * LANES, sums[c][s]);
}

INLINE void pair_columns(const struct pairs *pairs, size_t rows, size_t j, size_t wide, bool distance, double *plane) {
    size_t i = 0;
    for (; i + (size_t)STRIP * LANES <= rows; i += (size_t)STRIP * LANES)
        pair_block(pairs, i, j, STRIP, wide, distance, plane, rows);
    if (i < rows)
        pair_block(pairs, i, j, 1, wide, distance, plane, rows);
}

INLINE void each_pair(const struct pairs *pairs, const struct tile *tile, bool distance, double *plane) {
    const struct pairs local = *pairs; /* stores to the plane cannot alias a copy */
    size_t j = 0;
    for (; j + WIDE <= tile->columns; j += WIDE)
        pair_columns(&local, tile->rows, j, WIDE, distance, plane);
    for (; j < tile->columns; j++)
        pair_columns(&local, tile->rows, j, 1, distance, plane);
}

static void distances(const struct pairs *pairs, const struct tile *tile, double *plane) {
    each_pair(pairs, tile, true, plane);
}

static void dots(const struct pairs *pairs, const struct tile *tile, double *plane) {
    each_pair(pairs, tile, false, plane);
}

struct product {
    const double *values, *weights;
    double *out;
    size_t rows, depth, weight_stride, out_stride;
};

INLINE void product_block(const struct product *product, size_t i, size_t strip, size_t wide) {
    real sums[WIDEST][STRIP] = {0};
    const double *values = product->values + i;
    for (size_t k = 0; k < product->depth; k++, values += product->rows)
        UNROLLED for (size_t c = 0; c < wide; c++) {
            const real weight = real_of(product->weights[c * product->weight_stride + k]);
            UNROLLED for (size_t s = 0; s < strip; s++) sums[c][s] =
                real_mul_add(real_load(values + s * LANES), weight, sums[c][s]);
        }
    UNROLLED for (size_t c = 0; c < wide; c++) UNROLLED for (size_t s = 0; s < strip; s++) {
        double *out = product->out + c * product->out_stride + i + s * LANES;
        real_store(out, real_add(real_load(out), sums[c][s]));
    }
}

/* Takes as many groups of `wide` columns as `*width` holds. */
INLINE void product_columns(struct product *product, size_t *width, size_t wide) {
    for (; *width >= wide; *width -= wide) {
        size_t i = 0;
        for (; i + (size_t)STRIP * LANES <= product->rows; i += (size_t)STRIP * LANES)
            product_block(product, i, STRIP, wide);
        if (i < product->rows)
            product_block(product, i, 1, wide);
        product->weights += wide * product->weight_stride;
        product->out += wide * product->out_stride;
    }
}

/* dgemm would spend as long copying the tile into its own layout as multiplying it by so few columns. */
static void multiply(const struct tile *tile, size_t depth, const double *weights, size_t weight_stride, size_t width,
                     double *out, size_t out_stride) {
    struct product product = {tile->value, weights, out, tile->rows, depth, weight_stride, out_stride};
    product_columns(&product, &width, WIDEST);
    product_columns(&product, &width, 5);
    product_columns(&product, &width, 3);
    product_columns(&product, &width, 1);
}

#define KERNEL_ADDRESS(name) &VARIANT(kernel_##name),

const struct vector_code VARIANT(vector_code) = {
    .name = VARIANT_NAME,
    .lanes = LANES,
    .kernels = (const struct kernel_type *const[]){EACH_KERNEL(KERNEL_ADDRESS) NULL},
    .distances = distances,
    .dots = dots,
    .multiply = multiply,
};
