/* Kernel ridge regression: f(x) = k(x, X) inv(K + ridge I) y. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "kernels/gram.h"
#include "models/score.h"
#include "solve/choice.h"

/* Seconds to draw one normal number. */
#define DRAW_SECONDS 2e-8

/* A kernel is tried on so many points before a run. */
enum { CHECKED_POINTS = 24 };

static bool kernel_shares(const struct study *study, const struct model *model, size_t axis) {
    if (axis != AXIS_N)
        return axis == AXIS_RIDGE;
    return !study->data.source->width && !model_kernel_uses_n(model) && !setting_uses(&model->axes[AXIS_RIDGE], "n");
}

/* A task as a linear system, without its arrays. It points into itself, so it is never copied. */
struct problem {
    struct kernel kernel;
    struct sample train, test;
    struct fit *fits;
    struct system system;
    struct choice choice;
    double data_bytes;
};

/* Real data rarely has more dimensions than this between neighbours, whatever its d. */
#define FILE_DIMENSION_MAX 12.0

static double dimension_of(const struct data *data, double d) {
    const enum support support = data->source->support;
    return fmax(1, support == SUPPORT_FILES ? fmin(d, FILE_DIMENSION_MAX) : d - (support == SUPPORT_SPHERE));
}

static int compare_fits(const void *a, const void *b) {
    const struct fit *first = a, *second = b;
    return first->ridge != second->ridge ? COMPARE(first->ridge, second->ridge) : COMPARE(first->n, second->n);
}

static void problem_outline(struct problem *problem, const struct task *task) {
    const struct model *model = task->model;
    const size_t draws = task->study->noise_draws;
    *problem = (struct problem){.fits = allocate(task->fit_count, sizeof(struct fit))};
    struct position position = {{0}};
    for (size_t i = 0; i < task->fit_count; i++) {
        position = model_position(model, model_cell_of(model, task->fits[i], 0));
        problem->fits[i] = (struct fit){(size_t)model_value(model, AXIS_N, &position),
                                        model_value(model, AXIS_RIDGE, &position), task->fits[i], INFINITY};
        problem->train.count = larger(problem->train.count, problem->fits[i].n);
    }
    qsort(problem->fits, task->fit_count, sizeof *problem->fits, compare_fits);
    problem->kernel = model_kernel(model, &position, model_value(model, AXIS_N, &position));
    problem->train.d = problem->test.d =
        data_width(&task->study->data, (size_t)problem->kernel.d, problem->train.count);
    problem->test.count = task->study->data.summary.test_points;
    const bool noisy = model_has_noise(model);
    problem->system = (struct system){
        .kernel = &problem->kernel,
        .train = &problem->train,
        .test = &problem->test,
        .width = 1 + larger(noisy ? draws : 0, PROBES),
        .draws = noisy ? draws : 0,
        .exact = noisy && draws == NOISE_EXACT,
        .fits = problem->fits,
        .fit_count = task->fit_count,
        .tolerance = task->study->tolerance,
        .dimension = dimension_of(&task->study->data, (double)problem->train.d),
    };
    problem->data_bytes =
        sizeof(double) * ((double)problem->train.count * (double)(problem->train.d + 2 * problem->system.width) +
                          (double)problem->test.count * (double)(problem->test.d + 3));
    problem->system.bytes = task->offer.bytes - problem->data_bytes;
    problem->choice = (struct choice){task->handed_back ? &solver_dense : model->solver, task->offer.ranks};
}

static struct cost kernel_cost(const struct task *task, int ranks) {
    struct problem problem;
    problem_outline(&problem, task);
    struct cost cost = choice_cost(&problem.system, problem.choice, ranks);
    const double drawn = (double)problem.train.count * (double)(problem.train.d + problem.system.width);
    cost.seconds += drawn * DRAW_SECONDS;
    cost.bytes += problem.data_bytes;
    free(problem.fits);
    return cost;
}

struct scoring {
    const struct task *task;
    const struct system *system;
    struct sink sink;
    size_t trial;
    const struct group *group;
    double since;
};

/* The time since the last solutions is shared among these in proportion to n^3. */
static void take_solutions(void *context, const struct solution *solutions, size_t count) {
    struct scoring *scoring = context;
    const double now = clock_seconds(), seconds = (now - scoring->since) * scoring->group->size;
    double total = 0;
    for (size_t s = 0; s < count; s++)
        total += pow((double)solutions[s].fit->n, 3);
    for (size_t s = 0; s < count; s++)
        score_solution(scoring->task, scoring->trial, scoring->system, &solutions[s],
                       seconds * pow((double)solutions[s].fit->n, 3) / total, scoring->sink);
    scoring->since = now;
    if (scoring->sink.rest)
        scoring->sink.rest(scoring->sink.context);
}

static void hand_back(void *context, const struct solution *failure) {
    const struct scoring *scoring = context;
    if (scoring->group->rank == 0)
        scoring->sink.hand_back(scoring->sink.context, failure->fit->tag, scoring->trial);
}

static void kernel_run(const struct task *task, const struct group *group, struct sink sink) {
    const struct data *data = &task->study->data;
    struct problem problem;
    problem_outline(&problem, task);
    const size_t n = problem.train.count, d = (size_t)problem.kernel.d;
    struct scoring scoring = {
        .task = task,
        .system = &problem.system,
        .sink = sink,
        .group = group,
        .since = clock_seconds(),
    };
    double *labels = allocate_doubles(n * problem.system.width, "labels");
    problem.system.labels = labels;
    problem.test = *data_whole_test(data, d, n);
    for (scoring.trial = task->first_trial; scoring.trial < task->first_trial + task->trials; scoring.trial++) {
        problem.train = data_train(data, d, scoring.trial, n);
        memcpy(labels, problem.train.y, n * sizeof *labels);
        data_noise(data, d, scoring.trial, n, problem.system.width - 1, labels + n);
        choice_solve(&problem.system, problem.choice, group,
                     (struct receiver){take_solutions, hand_back, &scoring, sink.watcher});
        sample_clear(&problem.train);
    }
    free(labels);
    free(problem.fits);
}

static bool check_cell(const struct study *study, const struct model *model, size_t cell, struct error *error) {
    const struct position position = model_position(model, cell);
    const struct kernel kernel = model_kernel(model, &position, model_value(model, AXIS_N, &position));
    const size_t count = smaller(CHECKED_POINTS, study->data.train_rows);
    struct sample sample = data_train(&study->data, (size_t)kernel.d, 0, count);
    struct cloud *cloud = cloud_new(&kernel, sample.x, count, sample.d, NULL);
    struct gram *gram = gram_new(&kernel, vector_code(), cloud);
    double values[CHECKED_POINTS * CHECKED_POINTS];
    gram_fill(gram, (struct span){cloud, 0, count}, (struct span){cloud, 0, count}, false, values, count);
    gram_free(gram);
    cloud_free(cloud);
    sample_clear(&sample);
    for (size_t at = 0; at < count * count; at++)
        if (!isfinite(values[at]))
            return fail(error, kernel.formula ? model->axes[AXIS_PARAMS].place : model->place,
                        "the kernel of model '%s' gives %s between %s at d = %.0f", model->name,
                        isnan(values[at]) ? "NaN" : "infinity",
                        at % (count + 1) ? "two training points" : "a training point and itself (r = 0)", kernel.d);
    return true;
}

static bool kernel_check(const struct study *study, const struct model *model, struct error *error) {
    if (study->data.source->support == SUPPORT_FEATURES)
        return model->kernel->linear ||
               fail(error, model->place, "model '%s': a spectrum is that of the linear kernel, so use kernel: linear",
                    model->name);
    return check_cell(study, model, 0, error) && check_cell(study, model, model_cells(model) - 1, error);
}

const struct method method_kernel = {
    .name = "kernel",
    .help = "kernel ridge regression, f(x) = k(x, X) inv(K + ridge I) y",
    .check = kernel_check,
    .shares = kernel_shares,
    .cost = kernel_cost,
    .run = kernel_run,
};
