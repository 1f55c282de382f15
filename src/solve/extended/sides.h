/* The two ways to the same fit. Both are collective, and deliver the fits that they can solve soundly. */
#ifndef TEMPERED_SOLVE_EXTENDED_SIDES_H
#define TEMPERED_SOLVE_EXTENDED_SIDES_H

#include "solve/extended/answer.h"

/** Solved fits that share a pass over the test points. */
static constexpr int WAITING_ANSWERS = 16;

/** How many fits from `first` on share its ridge and are not primal. */
size_t dual_run(const struct system *system, size_t first);

/** A weight for each point, from (K + ridge I) alpha = labels: for all fits but the primal ones. */
void dual_solve(const struct engine *engine);

/** The primal fit of the largest n, or nullptr. */
const struct fit *primal_largest(const struct system *system);

/** A weight for each column of F, from (F'F + ridge I) u = F' labels: for all primal fits, where F is the features. */
void primal_solve(const struct engine *engine);

/** The same for a fit without a ridge, where F is the kernel at these points, whose columns span all the others. */
void primal_solve_on(const struct engine *engine, const struct fit *fit, const size_t *points, size_t count);

struct cost extended_cost(const struct system *system, int ranks);

#endif
