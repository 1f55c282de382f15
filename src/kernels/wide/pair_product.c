/* Products in double-double, at six operations for each term.
 *
 * A sum starts from an anchor of three times its largest possible size. Then the sums before and after a fused
 * multiply-add are within a factor of 2, so their difference is exact, and a second fused step gives what the first one
 * rounded away. */
#define VECTOR_PAIR 1 /* its only precision */

#include "kernels/wide/members.h"

/* A tile of STRIP vectors by COLUMNS stays in registers for DEPTH terms. A greater depth would lose more bits. */
enum { STRIP = REGISTERS / 16, ROWS = STRIP * LANES, COLUMNS = 4, DEPTH = 64, PANEL = 24 * COLUMNS };

struct strip {
    real values[DEPTH][STRIP];
    vector lengths[STRIP];
};

struct columns {
    scalar values[DEPTH][COLUMNS];
    double lengths[COLUMNS];
};

static void pack_strip(struct strip *strip, struct block a, size_t row, double sign) {
    for (size_t s = 0; s < STRIP; s++) {
        vector square = vector_of(DBL_MIN);
        for (size_t k = 0; k < a.columns; k++) {
            const real value = block_load(a, row + s * LANES, k);
            strip->values[k][s] = (real){sign * value.high, sign * value.low};
            square = vector_fma(value.high, value.high, square);
        }
        strip->lengths[s] = 3 * vector_sqrt(square);
    }
}

/* The last column stands in for any past the end. */
static void pack_columns(struct columns *columns, struct block b, size_t first) {
    double squares[COLUMNS] = {0};
    for (size_t k = 0; k < b.rows; k++) UNROLLED
        for (size_t c = 0; c < COLUMNS; c++) {
            const scalar value = columns->values[k][c] =
                *(const scalar *)block_at(b, k, smaller(first + c, b.columns - 1));
            squares[c] += value.high * value.high;
        }
    for (size_t c = 0; c < COLUMNS; c++)
        columns->lengths[c] = sqrt(squares[c] + DBL_MIN);
}

static void add_tile(struct block out, const struct strip *strip, const struct columns *columns, size_t depth) {
    real sums[COLUMNS][STRIP];
    UNROLLED for (size_t c = 0; c < COLUMNS; c++) UNROLLED
        for (size_t s = 0; s < STRIP; s++)
            sums[c][s] = (real){strip->lengths[s] * columns->lengths[c], {0}};
    for (size_t k = 0; k < depth; k++) UNROLLED
        for (size_t c = 0; c < COLUMNS; c++) UNROLLED
            for (size_t s = 0; s < STRIP; s++) {
                const real a = strip->values[k][s], b = real_spread(&columns->values[k][c]), sum = sums[c][s];
                const vector next = vector_fma(a.high, b.high, sum.high),
                             lost = vector_fma(a.high, b.high, sum.high - next);
                sums[c][s] = (real){next, sum.low + vector_fma(a.low, b.high, vector_fma(a.high, b.low, lost))};
            }
    UNROLLED for (size_t c = 0; c < COLUMNS; c++) UNROLLED
        for (size_t s = 0; s < STRIP; s++)
            if (c < out.columns && s * LANES < out.rows) {
                const real sum = exact_sum(sums[c][s].high - strip->lengths[s] * columns->lengths[c], sums[c][s].low);
                block_store(out, s * LANES, c, real_add(block_load(out, s * LANES, c), sum));
            }
}

static void add_panel(struct block out, double sign, struct block a, struct block b) {
    struct strip strip;
    struct columns columns[PANEL / COLUMNS];
    for (size_t j = 0; j < out.columns; j += COLUMNS)
        pack_columns(&columns[j / COLUMNS], b, j);
    for (size_t i = 0; i < out.rows; i += ROWS) {
        pack_strip(&strip, a, i, sign);
        for (size_t j = 0; j < out.columns; j += COLUMNS)
            add_tile(block_part(out, i, j, out.rows - i, out.columns - j), &strip, &columns[j / COLUMNS], a.columns);
    }
}

void VARIANT(block_multiply)(struct block out, double sign, struct block a, struct block b) {
    for (size_t j = 0; j < out.columns; j += PANEL)
        for (size_t k = 0; k < a.columns; k += DEPTH) {
            const size_t width = smaller(PANEL, out.columns - j), depth = smaller(DEPTH, a.columns - k);
            add_panel(block_columns(out, j, width), sign, block_columns(a, k, depth),
                      block_part(b, k, j, depth, width));
        }
}
