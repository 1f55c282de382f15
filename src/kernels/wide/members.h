/* The members of this build's arithmetic that are not in blocks.c; arithmetic.h describes them. */
#ifndef TEMPERED_KERNELS_WIDE_MEMBERS_H
#define TEMPERED_KERNELS_WIDE_MEMBERS_H

#include "base/memory.h"
#include "kernels/real.h"
#include "kernels/wide/arithmetic.h"

extern const struct arithmetic VARIANT(arithmetic);

void VARIANT(block_multiply)(struct block out, double sign, struct block a, struct block b);
void VARIANT(add_square)(struct block out, double sign, struct block a);
size_t VARIANT(factor)(struct block a);
void VARIANT(divide)(struct block b, struct block triangle);

void VARIANT(normalise)(struct block points, struct block lengths);
void VARIANT(block_kernel)(const struct kernel *kernel, struct block out, struct block rows, struct block columns);
void VARIANT(polynomials)(struct block out, struct block points, const struct recurrence *steps, bool radial);
void VARIANT(activate)(struct block a, enum activation_code activation, double gain);

/** The numbers of a column from `row` on, and zeros past its end. */
INLINE real block_load(struct block a, size_t row, size_t column) {
    if (LANES == 1 || (row + LANES <= a.rows && !a.flipped))
        return real_load(block_at(a, row, column));
    scalar lanes[LANES] = {0};
    for (size_t i = 0; i < LANES && row + i < a.rows; i++)
        lanes[i] = *(const scalar *)block_at(a, row + i, column);
    return real_load(lanes);
}

INLINE void block_store(struct block a, size_t row, size_t column, real values) {
    if (LANES == 1 || row + LANES <= a.rows) {
        real_store(block_at(a, row, column), values);
    } else {
        scalar lanes[LANES];
        real_store(lanes, values);
        memcpy(block_at(a, row, column), lanes, (a.rows - row) * sizeof *lanes);
    }
}

INLINE real block_spread(struct block a, size_t row, size_t column) { return real_spread(block_at(a, row, column)); }

#endif
