#include "solve/solver.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const struct solver *const solvers[] = {&solver_ridge_path, &solver_iterative, &solver_dense, &solver_extended,
                                        nullptr};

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

void subsystem_outline(struct subsystem *part, const struct system *system, const struct fit *fits, size_t count) {
    *part = (struct subsystem){*system, *system->train, nullptr};
    part->system.train = &part->train;
    part->system.fits = fits;
    part->system.fit_count = count;
    part->train.count = 0;
    for (size_t i = 0; i < count; i++)
        part->train.count = larger(part->train.count, fits[i].n);
}

void subsystem_start(struct subsystem *part, const struct system *system, const struct fit *fits, size_t count) {
    subsystem_outline(part, system, fits, count);
    const size_t n = part->train.count;
    if (n == system->train->count)
        return;
    part->system.labels = part->own_labels = allocate_doubles(n * system->width, "labels");
    for (size_t c = 0; c < system->width; c++)
        memcpy(part->own_labels + c * n, system->labels + c * system->train->count, n * sizeof(double));
}

void subsystem_clear(struct subsystem *part) { free(part->own_labels); }
