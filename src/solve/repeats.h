/* Repeated rows, and rows at which every function of the kernel is 0, make a system without a ridge singular. Its limit
 * is the fit to one row of each kind, with the mean of their labels. */
#ifndef TEMPERED_SOLVE_REPEATS_H
#define TEMPERED_SOLVE_REPEATS_H

#include "solve/choice.h"

/** As choice_solve, with such rows merged. */
void repeats_solve(const struct system *system, struct choice choice, const struct group *group, struct client client);

#endif
