/* Triangles beyond double precision. Most of their work goes to products. */
#include "kernels/wide/members.h"

/* The order that is done a column at a time. */
static constexpr int STEP = 16;

void VARIANT(add_square)(struct block out, double sign, struct block a) {
    VARIANT(block_multiply)(out, sign, a, block_flipped(a));
}

/* Takes from column j of b its columns first to end - 1, each times that row of the weights' column j. */
static void eliminate(struct block b, size_t j, struct block weights, size_t first, size_t end) {
    for (size_t k = first; k < end; k++) {
        const real weight = real_sub(real_of(0), block_spread(weights, k, j));
        for (size_t i = 0; i < b.rows; i += LANES)
            block_store(b, i, j, real_mul_add(weight, block_load(b, i, k), block_load(b, i, j)));
    }
}

static void divide_column(struct block b, size_t j, real divisor) {
    const real inverse = real_div(real_of(1), divisor);
    for (size_t i = 0; i < b.rows; i += LANES)
        block_store(b, i, j, real_mul(inverse, block_load(b, i, j)));
}

/* A multiple precision's pivot may be below the least double. */
static bool is_positive(const scalar *pivot) {
    const double value = scalar_get(pivot, 0);
    return isfinite(value) && (value > 0 || scalar_get(pivot, 2 * BITS_MAX) > 0);
}

size_t VARIANT(factor)(struct block a) {
    for (size_t j = 0; j < a.rows; j++) {
        const size_t first = j / STEP * STEP;
        const struct block below = block_rows(a, j, a.rows - j), left = block_columns(below, 0, j);
        if (j == first) {
            const size_t count = smaller(STEP, below.rows);
            VARIANT(block_multiply)
            (block_columns(below, j, count), -1, left, block_flipped(block_rows(left, 0, count)));
        }
        eliminate(below, j, block_flipped(a), first, j);
        if (!is_positive(block_at(a, j, j)))
            return j;
        divide_column(below, j, real_sqrt(block_spread(a, j, j)));
    }
    return a.rows;
}

/* Against a flipped triangle the columns are solved from the first on, and otherwise from the last. */
void VARIANT(divide)(struct block b, struct block triangle) {
    const bool forward = triangle.flipped;
    for (size_t done = 0; done < b.columns; done += STEP) {
        const size_t count = smaller(STEP, b.columns - done), first = forward ? done : b.columns - done - count;
        const size_t solved = forward ? 0 : first + count;
        VARIANT(block_multiply)
        (block_columns(b, first, count), -1, block_columns(b, solved, done),
         block_part(triangle, solved, first, done, count));
        for (size_t step = 0; step < count; step++) {
            const size_t j = forward ? first + step : first + count - 1 - step;
            eliminate(b, j, triangle, forward ? first : j + 1, forward ? j : first + count);
            divide_column(b, j, block_spread(triangle, j, j));
        }
    }
}
