#include "solve/krylov/checkpoint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/clock.h"

/* Saves are at least so far apart, and take at most this share of the time. */
#define SAVE_SECONDS 1.0
#define SAVE_SHARE 0.01

/* A state is the whole weights, and then the count of iterations. */
static size_t state_count(const struct checkpoint *checkpoint) {
    return checkpoint->equations->rows.n * checkpoint->cg->gauge.width + 1;
}

/* The weights are only a start, from which the residual is found anew. So a wrong state could cost time, but no more.
 */
static uint64_t key_of(const struct equations *equations, const double *labels, size_t count) {
    const struct system *system = equations->scene->system;
    uint64_t key = XXH3_64bits(labels, count * sizeof *labels);
    key = XXH3_64bits_withSeed(system->train->x, equations->rows.n * system->train->d * sizeof(double), key);
    key = XXH3_64bits_withSeed(system->kernel->params, sizeof system->kernel->params, key);
    return XXH3_64bits_withSeed(&equations->ridge, sizeof equations->ridge, key);
}

struct checkpoint checkpoint_resume(const struct equations *equations, struct cg *cg) {
    const struct rows rows = equations->rows;
    const struct watcher *watcher = &equations->watcher;
    struct checkpoint checkpoint = {equations, cg, .saved = clock_seconds(), .due = clock_seconds() + SAVE_SECONDS};
    const size_t count = state_count(&checkpoint);
    double *state = allocate_doubles(count, "weights");
    rows_gather(rows, cg->gauge.width, cg->labels, state);
    checkpoint.key = key_of(equations, state, count - 1);
    bool found =
        rows.group->rank == 0 && watcher->load && watcher->load(watcher->context, checkpoint.key, state, count);
    group_share(rows.group, &found, sizeof found);
    if (found) {
        group_share(rows.group, state, count * sizeof *state);
        free(cg->weights);
        cg->weights = rows_new(rows, cg->gauge.width, state, rows.n);
        cg->iterations = (size_t)state[count - 1];
    }
    free(state);
    return checkpoint;
}

void checkpoint_pass(struct checkpoint *checkpoint) {
    const struct rows rows = checkpoint->equations->rows;
    const struct watcher *watcher = &checkpoint->equations->watcher;
    const struct cg *cg = checkpoint->cg;
    const double start = clock_seconds();
    bool due = watcher->save && (start > checkpoint->due || watcher->is_ending(watcher->context));
    group_share(rows.group, &due, sizeof due);
    if (due) {
        const size_t count = state_count(checkpoint);
        double *state = allocate_doubles(count, "weights");
        rows_gather(rows, cg->gauge.width, cg->weights, state);
        state[count - 1] = (double)cg->iterations;
        if (rows.group->rank == 0 && watcher->save)
            watcher->save(watcher->context, checkpoint->key, state, count);
        free(state);
        checkpoint->saved = start;
        checkpoint->due = start + fmax(SAVE_SECONDS, (clock_seconds() - start) / SAVE_SHARE);
    }
    if (rows.group->rank == 0 && watcher->see)
        watcher->see(watcher->context,
                     &(struct headway){rows.n, cg->iterations, gauge_residual(&cg->gauge), start - checkpoint->saved});
}
