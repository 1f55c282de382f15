#include "solve/solver.h"

extern const struct solver solver_dense;

const struct solver *const solvers[] = {&solver_dense, NULL};

const struct solver *solver_choose(const struct solver *forced, const struct system *system, int ranks) {
    if (forced)
        return forced;
    const struct solver *best = solvers[0];
    for (const struct solver *const *other = solvers + 1; *other; other++)
        if ((*other)->cost(system, ranks).seconds < best->cost(system, ranks).seconds)
            best = *other;
    return best;
}
