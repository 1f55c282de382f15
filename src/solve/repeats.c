#include "solve/repeats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"
#include "base/twins.h"

#define DROPPED SIZE_MAX

static const double *row_of(const struct sample *sample, size_t i) { return sample->x + i * sample->d; }

/* By its form, as a value might be 0 by underflow. */
static bool vanishes_at_origin(const struct system *system) {
    const struct features *features = &system->features;
    const struct kernel *kernel = system->kernel;
    if (features->kind == FEATURES_RANDOM)
        return features->activation != ACTIVATION_FOURIER && features->weights[system->train->d] == 0;
    if (!kernel || features->degree > 0)
        return features->offset == 0;
    if (kernel->formula)
        return formula_evaluate(kernel->formula, (const double[]){0, 0, kernel->n, kernel->d}, nullptr) == 0;
    return kernel->type->lift && kernel->type->lift(kernel).extra == 0;
}

/* For each of the first n rows, its kind or DROPPED. Kinds are numbered as they first appear. The caller frees them. */
static size_t *find_kinds(const struct system *system, size_t n) {
    const struct sample *train = system->train;
    const size_t bytes = train->d * sizeof(double);
    size_t *kinds = twins_find(train->x, n, bytes, bytes), count = 0;
    for (size_t i = 0; i < n; i++)
        if (kinds[i] < i)
            kinds[i] = kinds[kinds[i]];
        else
            kinds[i] = largest_size(row_of(train, i), train->d) == 0 && vanishes_at_origin(system) ? DROPPED : count++;
    return kinds;
}

struct merger {
    const struct fit *fit;
    struct client client;
    struct system system;
    struct sample train;
    struct fit merged;
    double *labels, *scales;
    double *lost; /* for each column, the squares of what the means leave of the labels */
};

/* A mean is the first label plus the mean difference, which keeps equal labels exact. */
static void merge_labels(struct merger *merger, const struct system *system, const size_t *kinds,
                         const size_t *firsts) {
    const size_t count = merger->train.count, n = merger->fit->n;
    for (size_t c = 0; c < system->width; c++) {
        const double *labels = system->labels + c * system->train->count;
        double *means = merger->labels + c * count;
        for (size_t i = 0; i < n; i++)
            if (kinds[i] != DROPPED)
                means[kinds[i]] += labels[i] - labels[firsts[kinds[i]]];
        for (size_t k = 0; k < count; k++)
            means[k] = labels[firsts[k]] + means[k] * merger->scales[k] * merger->scales[k];
        for (size_t i = 0; i < n; i++)
            merger->lost[c] += pow(labels[i] - (kinds[i] == DROPPED ? 0 : means[kinds[i]]), 2);
    }
}

static void merge(struct merger *merger, const struct system *system, const size_t *kinds) {
    const size_t n = merger->fit->n, d = system->train->d;
    size_t *firsts = allocate(n, sizeof *firsts), count = 0;
    merger->scales = allocate(n, sizeof(double));
    for (size_t i = 0; i < n; i++) {
        if (kinds[i] == count)
            firsts[count++] = i;
        if (kinds[i] != DROPPED)
            merger->scales[kinds[i]]++;
    }
    merger->train = (struct sample){count, d, .x = allocate_doubles(count * d, "points")};
    for (size_t k = 0; k < count; k++) {
        memcpy(merger->train.x + k * d, row_of(system->train, firsts[k]), d * sizeof(double));
        merger->scales[k] = 1 / sqrt(merger->scales[k]);
    }
    merger->labels = allocate(count * system->width, sizeof(double));
    merger->lost = allocate(system->width, sizeof(double));
    merge_labels(merger, system, kinds, firsts);
    free(firsts);
    merger->merged = (struct fit){count, .rival = INFINITY};
    merger->system = *system;
    merger->system.train = &merger->train;
    merger->system.labels = merger->labels;
    merger->system.noise_scales = merger->scales;
    merger->system.fits = &merger->merged;
    merger->system.fit_count = 1;
}

static bool take(void *context, const struct solution *merged, double seconds, enum reason obstacle) {
    const struct merger *merger = context;
    const struct system *system = &merger->system;
    const double n = (double)merger->fit->n, count = (double)merger->train.count;
    struct solution solution = *merged;
    solution.fit = merger->fit;
    solution.singular = merged->singular || system->kernel || count < system->features.count;
    solution.train_gain = (count * merged->train_gain + n - count) / n;
    solution.columns = allocate(merged->width, sizeof *solution.columns);
    for (size_t c = 0; merged->status == RECORD_OK && c < smaller(merged->width, system->width); c++) {
        solution.columns[c] = merged->columns[c];
        solution.columns[c].train_mse = (count * merged->columns[c].train_mse + merger->lost[c]) / n;
    }
    const bool taken = merger->client.take(merger->client.context, &solution, seconds, obstacle);
    free(solution.columns);
    return taken;
}

static void rest(void *context) {
    const struct merger *merger = context;
    merger->client.rest(merger->client.context);
}

static void hand_back(void *context, const struct fit *, enum stage stage) {
    const struct merger *merger = context;
    merger->client.hand_back(merger->client.context, merger->fit, stage);
}

/* With no row left, the fit is 0. */
static void take_nothing(struct merger *merger) {
    const struct system *system = &merger->system;
    double *zeros = allocate(system->test->count, sizeof *zeros);
    const struct solution solution = {&merger->merged,
                                      SOLVER_DENSE,
                                      PRECISION_DOUBLE,
                                      NAN,
                                      RECORD_OK,
                                      .width = system->width,
                                      .columns = allocate(system->width, sizeof *solution.columns),
                                      .noise_gain = zeros};
    for (size_t c = 0; c < system->width; c++)
        solution.columns[c].prediction = zeros;
    take(merger, &solution, 0, REASON_PRECISION);
    free(solution.columns);
    free(zeros);
}

static void solve_merged(const struct system *system, const struct fit *fit, const size_t *kinds, struct choice choice,
                         const struct group *group, struct client client) {
    struct merger merger = {.fit = fit, .client = client};
    merge(&merger, system, kinds);
    if (merger.train.count > 0)
        choice_solve(&merger.system, choice, group, (struct client){take, rest, hand_back, &merger, client.watcher});
    else if (group->rank == 0)
        take_nothing(&merger);
    free(merger.lost);
    free(merger.labels);
    free(merger.scales);
    free(merger.train.x);
}

void repeats_solve(const struct system *system, struct choice choice, const struct group *group, struct client client) {
    const enum support support = system->source->support;
    const bool may_repeat = support == SUPPORT_FILES || (support == SUPPORT_SPHERE && system->train->d == 1);
    const size_t ridgeless = may_repeat && system->fits->ridge == 0 ? ridge_run(system, 0) : 0;
    const size_t n = ridgeless ? system->fits[ridgeless - 1].n : 0;
    size_t *kinds = find_kinds(system, n), distinct = 0, count = 0;
    while (distinct < n && kinds[distinct] == distinct)
        distinct++;
    struct fit *others = allocate(system->fit_count, sizeof *others);
    for (size_t i = 0; i < system->fit_count; i++)
        if (i < ridgeless && system->fits[i].n > distinct)
            solve_merged(system, &system->fits[i], kinds, choice, group, client);
        else
            others[count++] = system->fits[i];
    struct subsystem part;
    subsystem_start(&part, system, others, count);
    if (count > 0)
        choice_solve(&part.system, choice, group, client);
    subsystem_clear(&part);
    free(others);
    free(kinds);
}
