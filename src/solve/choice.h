/* Solving a system with the solvers that suit its fits, and with the next if one gives up. */
#ifndef TEMPERED_SOLVE_CHOICE_H
#define TEMPERED_SOLVE_CHOICE_H

#include "solve/solver.h"

struct choice {
    const struct solver *forced; /**< NULL lets the cost model choose */
    int widest;                  /**< the ranks of the largest group to be had */
};

/** Its solver is that of the last of the largest fits. */
struct cost choice_cost(const struct system *system, struct choice choice, int ranks);

/** Collective. The receiver's `pass` gets only fits that `dense` can solve on a larger group. */
void choice_solve(const struct system *system, struct choice choice, const struct group *group,
                  struct receiver receiver);

#endif
