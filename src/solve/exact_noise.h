/* Label noise integrated out, from a Cholesky factor L of A = K + ridge I. Both functions are collective,
 * and serve solutions of one ridge, by ascending n. */
#ifndef TEMPERED_SOLVE_EXACT_NOISE_H
#define TEMPERED_SOLVE_EXACT_NOISE_H

#include "solve/matrix.h"
#include "solve/solver.h"

/** The columns that are solved for at a time. */
size_t exact_noise_panel(int ranks);

/** Sets each noise_gain[i], which must start at 0, to |inv(A) k(X, test point i)|^2, with its rows times `scales`
 * unless they are nullptr. */
void exact_noise_gains(const struct matrix *factor, struct gram *gram, const struct cloud *train,
                       const struct cloud *test, const double *scales, struct solution *solutions, size_t count);

/** Sets each train_gain to ridge^2 trace(inv(A)^2) / n. */
void exact_train_gains(const struct matrix *factor, struct solution *solutions, size_t count);

#endif
