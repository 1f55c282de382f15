/* Finitely many normal features that stand in for infinitely many in a fit of n points.
 *
 * The leading features are kept as they are. Of the others, the target's direction becomes one feature, and the rest
 * become a block of equal eigenvalues with the same sum and sum of squares. As many are kept as it takes for the
 * eigenlearning equations to give the same bias and variance within STAND_IN_ERROR. */
#ifndef TEMPERED_SPECTRUM_STAND_IN_H
#define TEMPERED_SPECTRUM_STAND_IN_H

#include "spectrum/recipe.h"

static constexpr double STAND_IN_ERROR = 1e-3;

struct stand_in {
    size_t n, kept;
    struct mode target; /**< its multiplicity is 1, or 0 if the kept features hold all of the target */
    struct mode block;  /**< its multiplicity is a whole number */
};

struct stand_in stand_in_for(const struct recipe *recipe, size_t n);

/** Sets the first `kept` eigenvalues, and the target's energy in each. */
void stand_in_list(const struct recipe *recipe, size_t kept, double *eigenvalues, double *energies);

#endif
