/* The exact rank of a system whose kernel is a rational function of its points. No threshold can tell a singular
 * matrix from one that is merely ill-conditioned, but arithmetic modulo a prime does. */
#ifndef TEMPERED_SOLVE_EXTENDED_RANK_H
#define TEMPERED_SOLVE_EXTENDED_RANK_H

#include "solve/solver.h"

bool rank_is_known(const struct system *system);

/** Lists those of the first n points that are independent of the points before them, and returns their number, which is
 *  at most `most`. It errs with a chance of about n in 10^18. */
size_t rank_find_basis(const struct system *system, size_t n, size_t most, size_t *points);

#endif
