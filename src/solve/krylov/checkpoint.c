#include "solve/krylov/checkpoint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/formula.h"

/* Saves are at least so far apart, and take at most this share of the time. */
static constexpr double SAVE_SECONDS = 1.0;
static constexpr double SAVE_SHARE = 0.01;

/* A state is the log, the whole weights of any block in hand, and then this. */
struct trailer {
    double logged, used_quick, iterations;
};
enum { TRAILER = sizeof(struct trailer) / sizeof(double) };

struct checkpoint {
    struct equations *equations;
    uint64_t key;
    double *state;
    size_t capacity;
    size_t recalled, logged;    /* of its numbers */
    size_t weights, iterations; /* of the block that an earlier run began */
    bool on_disk, spent;        /* the second once this run has got past that block */
    double saved, due;
};

/* The log is taken on trust, so the key covers all that it depends on. */
static uint64_t key_of(const struct equations *equations, size_t width, bool exact) {
    const struct system *system = equations->scene->system;
    const struct kernel *kernel = system->kernel;
    const char *formula = kernel->formula ? formula_text(kernel->formula) : "";
    const size_t column = equations->rows.n * sizeof(double);
    const double settings[] = {equations->ridge, system->tolerance, kernel->n, kernel->d, exact};
    const struct {
        const void *bytes;
        size_t size;
    } parts[] = {
        {settings, sizeof settings},
        {kernel->type->name, strlen(kernel->type->name)},
        {kernel->params, sizeof kernel->params},
        {formula, strlen(formula)},
        {system->train->x, system->train->d * column},
        {system->test->x, system->test->count * system->test->d * sizeof(double)},
        {system->noise_scales, system->noise_scales ? column : 0},
    };
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = XXH3_64bits_withSeed(parts[i].bytes, parts[i].size, key);
    for (size_t c = 0; c < width; c++)
        key = XXH3_64bits_withSeed(system->labels + c * system->train->count, column, key);
    return key;
}

static void load(struct checkpoint *checkpoint) {
    struct equations *equations = checkpoint->equations;
    const struct group *group = equations->rows.group;
    const struct watcher *watcher = &equations->watcher;
    size_t count = 0;
    double *state =
        group->rank == 0 && watcher->load ? watcher->load(watcher->context, checkpoint->key, &count) : nullptr;
    group_share(group, &count, sizeof count);
    checkpoint->state = state ? state : allocate(count, sizeof *state);
    checkpoint->capacity = count;
    checkpoint->on_disk = count >= TRAILER;
    if (!checkpoint->on_disk)
        return;
    group_share(group, checkpoint->state, count * sizeof *state);
    struct trailer trailer;
    memcpy(&trailer, checkpoint->state + count - TRAILER, sizeof trailer);
    checkpoint->logged = (size_t)trailer.logged;
    checkpoint->weights = count - TRAILER - checkpoint->logged;
    checkpoint->iterations = (size_t)trailer.iterations;
    equations->used_quick = trailer.used_quick != 0;
}

struct checkpoint *checkpoint_new(struct equations *equations, size_t width, bool exact) {
    struct checkpoint *checkpoint = allocate(1, sizeof *checkpoint);
    const double now = clock_seconds();
    *checkpoint =
        (struct checkpoint){equations, key_of(equations, width, exact), .saved = now, .due = now + SAVE_SECONDS};
    load(checkpoint);
    return checkpoint;
}

/* Returns the end of the log, with room for `count` numbers. */
static double *room_for(struct checkpoint *checkpoint, size_t count) {
    checkpoint->state = reserve(checkpoint->state, &checkpoint->capacity, checkpoint->logged + count, sizeof(double));
    return checkpoint->state + checkpoint->logged;
}

/* `cg` is nullptr if no block is in hand. */
static void save(struct checkpoint *checkpoint, const struct cg *cg) {
    const struct equations *equations = checkpoint->equations;
    const struct watcher *watcher = &equations->watcher;
    const double start = clock_seconds();
    const size_t weights = cg ? equations->rows.n * cg->gauge.width : 0, count = checkpoint->logged + weights + TRAILER;
    double *state = allocate_doubles(count, "weights");
    memcpy(state, checkpoint->state, checkpoint->logged * sizeof *state);
    if (cg)
        rows_gather(equations->rows, cg->gauge.width, cg->weights, state + checkpoint->logged);
    const struct trailer trailer = {(double)checkpoint->logged, equations->used_quick, cg ? (double)cg->iterations : 0};
    memcpy(state + count - TRAILER, &trailer, sizeof trailer);
    if (equations->rows.group->rank == 0 && watcher->save)
        watcher->save(watcher->context, checkpoint->key, state, count);
    free(state);
    checkpoint->on_disk = true;
    checkpoint->saved = start;
    checkpoint->due = start + fmax(SAVE_SECONDS, (clock_seconds() - start) / SAVE_SHARE);
}

void checkpoint_free(struct checkpoint *checkpoint, bool solved) {
    if (solved && checkpoint->on_disk && checkpoint->spent)
        save(checkpoint, nullptr);
    free(checkpoint->state);
    free(checkpoint);
}

bool checkpoint_recall(struct checkpoint *checkpoint, const struct piece *pieces, size_t count) {
    if (checkpoint->spent || checkpoint->recalled == checkpoint->logged)
        return false;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        memcpy(piece->bytes, checkpoint->state + checkpoint->recalled, piece->size);
        checkpoint->recalled += piece->size / sizeof(double);
    }
    return true;
}

void checkpoint_note(struct checkpoint *checkpoint, const struct piece *pieces, size_t count) {
    checkpoint->spent = true;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        const size_t numbers = piece->size / sizeof(double);
        memcpy(room_for(checkpoint, numbers), piece->bytes, piece->size);
        checkpoint->logged += numbers;
    }
}

void checkpoint_resume(struct checkpoint *checkpoint, struct cg *cg) {
    const struct rows rows = checkpoint->equations->rows;
    if (checkpoint->spent || checkpoint->weights != rows.n * cg->gauge.width)
        return;
    free(cg->weights);
    cg->weights = rows_new(rows, cg->gauge.width, checkpoint->state + checkpoint->logged, rows.n);
    cg->iterations = checkpoint->iterations;
}

void checkpoint_pass(struct checkpoint *checkpoint, const struct cg *cg) {
    const struct rows rows = checkpoint->equations->rows;
    const struct watcher *watcher = &checkpoint->equations->watcher;
    const double now = clock_seconds();
    bool due = watcher->save && (now > checkpoint->due || watcher->is_ending(watcher->context));
    group_share(rows.group, &due, sizeof due);
    if (due)
        save(checkpoint, cg);
    if (rows.group->rank == 0 && watcher->see)
        watcher->see(watcher->context, &(struct headway){rows.n, cg->iterations, gauge_residual(&cg->gauge),
                                                         fmax(0, now - checkpoint->saved)});
}
