#include "models/regression.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "models/inits.h"
#include "models/score.h"
#include "solve/krylov/forecast.h"
#include "solve/repeats.h"

/* Seconds to draw one normal number. */
static constexpr double DRAW_SECONDS = 2e-8;

bool regression_shares(const struct study *study, const struct model *model, size_t axis) {
    if (axis != AXIS_N)
        return axis == AXIS_RIDGE;
    return !study->data.source->width && !model_kernel_uses_n(model) && !setting_uses(&model->axes[AXIS_RIDGE], "n");
}

/* A task as a linear system, without its arrays. It points into itself, so it is never copied. */
struct problem {
    struct kernel kernel;
    struct sample train, test;
    struct space space;
    struct labels labels;
    struct fit *fits;
    struct system system;
    struct choice choice;
    double data_bytes, least_ridge;
};

/* Real data rarely has more dimensions than this between neighbours, whatever its d. */
static constexpr double FILE_DIMENSION_MAX = 12.0;

static double dimension_of(const struct data *data, struct space space, size_t width) {
    const enum support support = data->source->support;
    const double dimension = (double)(support == SUPPORT_FEATURES ? width : data_dimension(data, space));
    return fmax(1, support == SUPPORT_FILES ? fmin(dimension, FILE_DIMENSION_MAX) : dimension);
}

static void set_labels(struct system *system, const struct labels *labels) {
    system->width = labels->width;
    system->draws = labels->width > 1 + labels->normals ? labels->width - 1 : labels->draws;
    system->exact = labels->exact;
}

static int compare_fits(const void *a, const void *b) {
    const struct fit *first = a, *second = b;
    return first->ridge != second->ridge ? COMPARE(first->ridge, second->ridge) : COMPARE(first->n, second->n);
}

static void problem_outline(struct problem *problem, const struct task *task) {
    const struct model *model = task->model;
    const struct data *data = &task->study->data;
    *problem = (struct problem){.fits = allocate(task->fit_count, sizeof(struct fit))};
    struct position position = {{0}};
    for (size_t i = 0; i < task->fit_count; i++) {
        position = task_position(task, i);
        problem->fits[i] =
            (struct fit){(size_t)model_value(model, AXIS_N, &position), model_value(model, AXIS_RIDGE, &position),
                         task->fits[i], INFINITY, task->foreseen_bits ? task->foreseen_bits[i] : 0};
        problem->train.count = larger(problem->train.count, problem->fits[i].n);
    }
    qsort(problem->fits, task->fit_count, sizeof *problem->fits, compare_fits);
    problem->kernel = model_kernel(model, &position, model_value(model, AXIS_N, &position));
    problem->space = model_space(model, &position);
    problem->train.d = problem->test.d = data_width(data, problem->space, problem->train.count);
    problem->test.count = data->summary.test_points;
    problem->labels = labels_outline(data, &model->axes[AXIS_NOISE], task->study->noise_draws, PROBES);
    const struct source *law = data_law(data, problem->space);
    problem->system = (struct system){
        .kernel = model->kind.kernel ? &problem->kernel : nullptr,
        .features = model->method->features(model, &problem->kernel, law, problem->train.d),
        .source = law,
        .unit_d = data->source->support == SUPPORT_SPHERE ? space_own_d(problem->space) : 0,
        .train = &problem->train,
        .test = &problem->test,
        .fits = problem->fits,
        .fit_count = task->fit_count,
        .may_round = !model->solver,
        .spread = data->spread,
        .tolerance = task->study->tolerance,
        .dimension = dimension_of(data, problem->space, problem->train.d),
    };
    set_labels(&problem->system, &problem->labels);
    problem->data_bytes =
        sizeof(double) *
        ((double)problem->train.count * (double)(problem->train.d + 2 * problem->system.width) +
         (double)problem->test.count *
             (double)(problem->test.d + 1 + (study_sheets(task->study, model) + 1) * (problem->labels.outputs + 1)));
    problem->data_bytes += inits_bytes(task, &problem->labels);
    problem->system.bytes = task->offer.bytes - problem->data_bytes;
    problem->choice = (struct choice){model->solver, task->offer.ranks, task->reached};
}

struct cost regression_cost(const struct task *task, int ranks) {
    struct problem problem;
    problem_outline(&problem, task);
    for (struct fit *fit = problem.fits; fit < problem.fits + task->fit_count; fit++)
        if (fit->foreseen_bits == 0)
            fit->foreseen_bits = forecast_bits(&problem.system, fit);
    struct cost cost = choice_cost(&problem.system, problem.choice, ranks);
    const double drawn = (double)problem.train.count * (double)(problem.train.d + problem.system.width);
    cost.seconds = cost.seconds * (double)inits_needed(task) + drawn * DRAW_SECONDS;
    cost.until_saved = task->model->init_draws ? cost.seconds : cost.until_saved;
    cost.bytes += problem.data_bytes;
    free(problem.fits);
    return cost;
}

static bool take(void *context, const struct solution *solution, double seconds, enum reason obstacle) {
    return score_solution(context, solution, seconds, obstacle);
}

static void rest(void *context) {
    const struct scoring *scoring = context;
    if (scoring->sink.rest)
        scoring->sink.rest(scoring->sink.context);
}

static void hand_back(void *context, const struct fit *fit, enum stage stage) {
    const struct scoring *scoring = context;
    scoring->sink.hand_back(scoring->sink.context, fit->tag, scoring->trial, stage);
}

static void solve(const struct problem *problem, const struct group *group, struct scoring scoring) {
    struct system system = *scoring.system;
    for (; system.fit_count > 0 && system.fits->ridge < problem->least_ridge; system.fits++, system.fit_count--)
        if (group->rank == 0)
            take(&scoring, &(struct solution){system.fits, .iterations = NAN, .status = RECORD_UNRESOLVED}, 0,
                 REASON_UNDERFLOW);
    if (system.fit_count > 0)
        repeats_solve(&system, problem->choice, group,
                      (struct client){take, rest, hand_back, &scoring, scoring.sink.watcher});
}

static void solve_each_init(const struct problem *problem, const struct group *group, struct scoring scoring) {
    const struct model *model = scoring.task->model;
    const struct stream stream = {scoring.task->study->data.seed, PURPOSE_INIT, problem->train.d, scoring.trial};
    struct inits *inits = inits_new(scoring.task, scoring.sink);
    struct system system = problem->system;
    const struct labels clean = labels_without_noise(&problem->labels, PROBES);
    scoring.system = &system;
    scoring.sink = inits_sink(inits);
    for (size_t init = 0; init < inits_needed(scoring.task); init++) {
        double *weights = model->method->weights(model, &problem->kernel, stream, init);
        system.features.weights = weights;
        if (init == model->init_draws) { /* only its clean prediction counts */
            scoring.labels = &clean;
            set_labels(&system, &clean);
        }
        solve(problem, group, scoring);
        free(weights);
    }
    inits_free(inits);
}

void regression_run(const struct task *task, const struct group *group, struct sink sink) {
    const struct data *data = &task->study->data;
    struct problem problem;
    problem_outline(&problem, task);
    const size_t n = problem.train.count;
    double *labels = allocate_whole(n * problem.system.width, sizeof *labels, "labels");
    problem.test = *data_whole_test(data, problem.space, n);
    labels_open(&problem.labels, problem.space.d, &problem.test);
    problem.system.labels = labels;
    problem.system.targets = problem.labels.targets;
    problem.least_ridge = data->source->least_ridge ? data->source->least_ridge(data, n) : 0;
    problem.system.label_rounding = data_label_rounding(data, problem.space, &problem.test);
    for (size_t trial = task->first_trial; trial < task->first_trial + task->trials; trial++) {
        problem.train = data_train(data, problem.space, trial, n);
        for (size_t i = 0; i < n; i++)
            labels_fill_row(&problem.labels, trial, i, problem.train.y[i], labels + i, n);
        (task->model->init_draws ? solve_each_init : solve)(
            &problem, group, (struct scoring){task, trial, &problem.labels, &problem.system, sink});
        sample_clear(&problem.train);
    }
    labels_clear(&problem.labels);
    free(labels);
    free(problem.fits);
}

bool regression_check(const struct study *study, const struct model *model, struct error *error) {
    if (!method_check_points(study, model, error))
        return false;
    const size_t kinds = model_stride(model, AXIS_RIDGE), sizes = model_cells(model) / model_stride(model, AXIS_N);
    for (size_t at = 0; at < sizes * kinds; at++) {
        const struct position position = model_position(model, at / kinds * model_stride(model, AXIS_N) + at % kinds);
        const struct kernel settings = model_kernel(model, &position, model_value(model, AXIS_N, &position));
        const struct space space = model_space(model, &position);
        const size_t d = data_width(&study->data, space, (size_t)settings.n);
        const double count = model->method->features(model, &settings, data_law(&study->data, space), d).count;
        if (count > FEATURES_MAX)
            return fail(error, model->axes[AXIS_PARAMS].place,
                        "model '%s' has %.3g features at d = %.0f, n = %.0f; the limit is %.0e", model->name, count,
                        settings.d, settings.n, FEATURES_MAX);
    }
    return true;
}
