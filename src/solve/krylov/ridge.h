/* One ridge of a path: its solution in Lanczos's basis so far, and how good that is. */
#ifndef TEMPERED_SOLVE_KRYLOV_RIDGE_H
#define TEMPERED_SOLVE_KRYLOV_RIDGE_H

#include "solve/krylov/gauge.h"
#include "solve/krylov/shifted.h"

struct ridge {
    struct shifted shifted;
    struct gauge gauge;
    double *forward; /**< the labels after shifted_forward */
    double *weight_sizes;
    double *predictions; /**< as for gauge_see_predictions */
    struct solution solution;
};

/** Releases what can be found again. */
void ridge_shrink(struct ridge *ridge);

/** Collective. Catches up with the basis, and tells the gauge of the residuals. `rounding` is what a weight of size 1
 *  may hide of them. */
enum finding ridge_assess(struct ridge *ridge, double rounding);

/** Collective, after ridge_assess. Predicts at the first `points` test points, and asks the gauge. `projected` is
 * nullptr, or scene_expand of the basis at those points. */
enum finding ridge_look(struct ridge *ridge, size_t points, const double *projected);

/** Collective. Sets the gains of `count` assessed ridges of a complete basis. */
void ridge_integrate(struct ridge *const *ridges, size_t count);

#endif
