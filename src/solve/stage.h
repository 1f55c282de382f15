/* The solvers and precisions that a fit may pass through, in their order. */
#ifndef TEMPERED_SOLVE_STAGE_H
#define TEMPERED_SOLVE_STAGE_H

#include "solve/solver.h"

enum stage {
    STAGE_RIDGE_PATH,
    STAGE_ITERATIVE,
    STAGE_DENSE,
    STAGE_FEATURES, /**< takes its place for features, and for a kernel of rank below n */
    STAGE_PAIR,
    STAGE_MULTI, /**< and each further one has twice the bits */
    STAGE_DONE = STAGE_MULTI + 5,
};

struct choice {
    const struct solver *forced; /**< nullptr lets the cost model choose */
    int widest;                  /**< the ranks of the largest group to be had */
    enum stage reached;          /**< by all the fits, on a smaller group; 0 if they are new */
};

const struct solver *stage_solver(enum stage stage);
int stage_bits(enum stage stage);

struct cost stage_cost(enum stage stage, const struct system *system, const struct fit *fits, size_t count, int ranks);

/** Infinite if the group cannot bear that cost. */
double seconds_within(const struct system *system, struct cost cost);

struct succession {
    enum reason obstacle; /**< if there is one, nothing else is set */
    enum stage stage;
    bool here;      /**< whether this group can hold it */
    double seconds; /**< that it takes of this group's ranks; infinite with an obstacle */
};

/** Where a fit goes if it fails on a group of `ranks`. */
struct succession stage_after(enum stage stage, const struct system *system, const struct fit *fit,
                              struct choice choice, int ranks);

#endif
