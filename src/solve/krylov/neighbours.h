/* Each training point's nearest points among those before it. */
#ifndef TEMPERED_SOLVE_KRYLOV_NEIGHBOURS_H
#define TEMPERED_SOLVE_KRYLOV_NEIGHBOURS_H

#include "solve/krylov/scene.h"

struct neighbourhood {
    size_t count;
    float limit; /**< no point as far as this is among the nearest */
    struct candidate *points;
};

/** Up to k, in no order, for each of the points first, first + 1, ... One free() releases them.
 *  A kernel of GEOMETRY_DOT has no distances, and k must be 0. */
struct neighbourhood *neighbours_find(const struct scene *scene, size_t first, size_t count, size_t k);

/** The dimension of the set on which the first n points lie, as seen between neighbours. */
double neighbours_dimension(const struct scene *scene, size_t n);

#endif
