#include "solve/solver.h"

const struct solver *const solvers[] = {&solver_ridge_path, &solver_iterative, &solver_dense, NULL};

size_t ridge_run(const struct system *system, size_t first) {
    size_t end = first + 1;
    while (end < system->fit_count && system->fits[end].ridge == system->fits[first].ridge)
        end++;
    return end - first;
}

size_t largest_n_below(const struct system *system, size_t limit) {
    size_t n = 0;
    for (const struct fit *fit = system->fits; fit < system->fits + system->fit_count; fit++)
        n = fit->n < limit && fit->n > n ? fit->n : n;
    return n;
}
