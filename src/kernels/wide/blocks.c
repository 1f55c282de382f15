/* Operations on each number of a block, and the table of this build's arithmetic. */
#include "kernels/wide/members.h"

static void widen(struct block to, struct operand from) {
    const size_t down = from.transposed ? from.stride : 1, across = from.transposed ? 1 : from.stride;
    for (size_t j = 0; j < to.columns; j++)
        for (size_t i = 0; i < to.rows; i++)
            scalar_set(block_at(to, i, j), from.values[i * down + j * across]);
}

static void narrow(double *to, size_t stride, struct block from, int exponent) {
    for (size_t j = 0; j < from.columns; j++)
        for (size_t i = 0; i < from.rows; i++)
            to[i + j * stride] = scalar_get(block_at(from, i, j), exponent);
}

static void add(struct block to, double factor, struct block from) {
    const real times = real_of(factor);
    for (size_t j = 0; j < to.columns; j++)
        for (size_t i = 0; i < to.rows; i += LANES)
            block_store(to, i, j,
                        real_mul_add(times, block_load(from, i, from.columns > 1 ? j : 0), block_load(to, i, j)));
}

static void scale(struct block a, struct block factors) {
    for (size_t j = 0; j < a.columns; j++)
        for (size_t i = 0; i < a.rows; i += LANES)
            block_store(a, i, j, real_mul(block_load(a, i, j), block_load(factors, i, 0)));
}

static void add_squares(struct block sums, struct block a, const double *scales) {
    for (size_t j = 0; j < a.columns; j++)
        for (size_t i = 0; i < a.rows; i += LANES) {
            const real value = scales ? real_scale(scales[j], block_load(a, i, j)) : block_load(a, i, j);
            block_store(sums, i, 0, real_mul_add(value, value, block_load(sums, i, 0)));
        }
}

const struct arithmetic VARIANT(arithmetic) = {
    .widen = widen,
    .narrow = narrow,
    .add = add,
    .scale = scale,
    .add_squares = add_squares,
    .multiply = VARIANT(block_multiply),
    .add_square = VARIANT(add_square),
    .factor = VARIANT(factor),
    .divide = VARIANT(divide),
    .normalise = VARIANT(normalise),
    .kernel = VARIANT(block_kernel),
    .polynomials = VARIANT(polynomials),
    .activate = VARIANT(activate),
};
