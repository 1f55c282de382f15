/* The lower triangle of a symmetric matrix in any precision, whose rows are dealt to a group's ranks in slabs.
 * Right-hand sides are the rows of a block that each rank has for itself. */
#ifndef TEMPERED_SOLVE_EXTENDED_SLABS_H
#define TEMPERED_SOLVE_EXTENDED_SLABS_H

#include "solve/extended/map.h"

struct slabs {
    const struct map *map;
    const struct group *group;
    size_t height, count;
    struct block *own;    /**< each slab's rows up to the diagonal; without values if it is another rank's */
    struct block visitor; /**< room for one of those */
};

size_t slabs_height(int bits, int ranks);

/** It starts as 0. Pages that are never written take no memory. */
struct slabs slabs_start(const struct map *map, const struct group *group, size_t order);
void slabs_clear(struct slabs *slabs);

/** Adds rows rows'. */
void slabs_add_square(struct slabs *slabs, struct block rows);

/** Collective. The square roots of its diagonal, which the caller frees. */
double *slabs_lengths(const struct slabs *slabs, size_t order);

/** A matrix that is held, or else the kernel between embedded points; and what is added to its diagonal. */
struct origin {
    const struct slabs *held;
    struct block points;
    const double *diagonal;
};

/** Collective. Sets the slabs to the Cholesky factor L of the origin's leading block, as far as that has one, and
 *  returns that order. It asks for no entries past there. */
size_t slabs_factor(struct slabs *slabs, struct origin origin, size_t order);

/** Collective. Replace b by b inv(L'), and by b inv(L). It has the same number of columns on all ranks. */
void slabs_forward(const struct slabs *slabs, struct block b);
void slabs_back(const struct slabs *slabs, struct block b);

/** Collective. What each of the first `order` rows adds to ridge^2 trace(inv(L L')^2). The caller frees it. */
double *slabs_inverse_squares(const struct slabs *slabs, size_t order, double ridge);

#endif
