/* Kernel values and features of the points in a block. */
#include <stdlib.h>

#include "kernels/list.h"
#include "kernels/wide/members.h"

static constexpr int TILE_ROWS = 32;
static constexpr int TILE_COLUMNS = 16;

void VARIANT(normalise)(struct block points, struct block lengths) {
    for (size_t i = 0; i < points.rows; i += LANES) {
        real square = real_of(0);
        for (size_t k = 0; k < points.columns; k++)
            square = real_mul_add(block_load(points, i, k), block_load(points, i, k), square);
        const real length = real_sqrt(square), divisor = real_max(length, real_tiny());
        block_store(lengths, i, 0, length);
        for (size_t k = 0; k < points.columns; k++)
            block_store(points, i, k, real_div(block_load(points, i, k), divisor));
    }
    for (size_t i = 0; i < points.rows; i++)
        if (scalar_get(block_at(lengths, i, 0), 0) == 0)
            scalar_set(block_at(points, i, points.columns - 1), 1);
}

/* |x + sign z|^2 over the first d coordinates, for the points of a tile. */
INLINE void square_sums(scalar *out, struct block rows, struct block columns, size_t d, real (*combine)(real, real)) {
    for (size_t j = 0; j < columns.rows; j++)
        for (size_t i = 0; i < rows.rows; i += LANES, out += LANES) {
            real sum = real_of(0);
            for (size_t k = 0; k < d; k++) {
                const real part = combine(block_load(rows, i, k), block_spread(columns, j, k));
                sum = real_mul_add(part, part, sum);
            }
            real_store(out, sum);
        }
}

/* For GEOMETRY_DOT the products are in `out`. */
static void measure(enum geometry geometry, const struct tile *tile, struct block out, struct block rows,
                    struct block columns) {
    const size_t last = rows.columns - 1;
    if (geometry == GEOMETRY_DOT) {
        for (size_t at = 0; at < tile->rows * tile->columns; at += LANES)
            real_store((scalar *)tile->value + at, block_load(out, at % tile->rows, at / tile->rows));
        return;
    }
    square_sums(tile->value, rows, columns, last + (geometry != GEOMETRY_ANGLE), real_sub);
    if (geometry != GEOMETRY_ANGLE)
        return;
    square_sums(tile->second, rows, columns, last, real_add);
    for (size_t i = 0; i < tile->rows; i += LANES)
        real_store((scalar *)tile->row_lengths + i, block_load(rows, i, last));
    for (size_t j = 0; j < tile->columns; j++)
        ((scalar *)tile->column_lengths)[j] = real_first(block_spread(columns, j, last));
}

void VARIANT(block_kernel)(const struct kernel *kernel, struct block out, struct block rows, struct block columns) {
    static const struct kernel_type *const kernels[] = {EACH_BUILT_IN_KERNEL(KERNEL_ADDRESS) nullptr};
    const struct kernel_type *type = kernel_type_among(kernels, kernel->type);
    if (type->geometry == GEOMETRY_DOT)
        VARIANT(block_multiply)(block_zero(out), 1, rows, block_flipped(columns));
    const size_t plane = (size_t)TILE_ROWS * TILE_COLUMNS;
    scalar *scratch = allocate_aligned(4 * plane, sizeof *scratch, "a tile");
    struct tile tile = {.value = scratch,
                        .second = scratch + plane,
                        .spare = scratch + 2 * plane,
                        .row_lengths = scratch + 3 * plane,
                        .column_lengths = scratch + 4 * plane - TILE_COLUMNS};
    for (size_t j = 0; j < out.columns; j += TILE_COLUMNS)
        for (size_t i = 0; i < out.rows; i += TILE_ROWS) {
            const struct block part =
                block_part(out, i, j, smaller(TILE_ROWS, out.rows - i), smaller(TILE_COLUMNS, out.columns - j));
            tile.rows = round_up(part.rows, LANES);
            tile.columns = part.columns;
            measure(type->geometry, &tile, part, block_rows(rows, i, part.rows), block_rows(columns, j, part.columns));
            type->evaluate(kernel, &tile);
            for (size_t c = 0; c < part.columns; c++)
                for (size_t r = 0; r < part.rows; r += LANES)
                    block_store(part, r, c, real_load(scratch + r + c * tile.rows));
        }
    free(scratch);
}

void VARIANT(polynomials)(struct block out, struct block points, const struct recurrence *steps, bool radial) {
    const struct block radii = block_zero(block_new(out.size, out.rows, 1));
    for (size_t i = 0; i < out.rows; i += LANES)
        block_store(out, i, 0, real_of(1));
    for (size_t j = 1, summed = 0; j < out.columns; j++) {
        const struct recurrence step = steps[j];
        const real scale = real_of(step.scale), back = real_of(-step.back);
        for (; radial && summed <= step.coordinate; summed++)
            VARIANT(arithmetic).add_squares(radii, block_columns(points, summed, 1), nullptr);
        for (size_t i = 0; i < out.rows; i += LANES) {
            const real own_back = radial ? real_mul(back, block_load(radii, i, 0)) : back;
            const real sum = real_mul_add(block_load(points, i, step.coordinate), block_load(out, i, step.parent),
                                          real_mul(own_back, block_load(out, i, step.grandparent)));
            block_store(out, i, j, real_mul(scale, sum));
        }
    }
    free(radii.values);
}

void VARIANT(activate)(struct block a, enum activation_code activation, double gain) {
    const real times = real_of(gain), zero = real_of(0);
    for (size_t j = 0; j < a.columns; j++)
        for (size_t i = 0; i < a.rows; i += LANES) {
            const real z = block_load(a, i, j);
            const real value = activation == ACTIVATION_RELU  ? real_max(zero, z)
                               : activation == ACTIVATION_ERF ? real_erf(z)
                                                              : real_cos(z);
            block_store(a, i, j, real_mul(times, value));
        }
}
