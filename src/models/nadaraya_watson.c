/* f(x) = sum w_i y_i / sum w_i, with w_i a kernel of x and training point i. */
#include <math.h>
#include <stdlib.h>

#include "kernels/gram.h"
#include "models/local.h"

static constexpr int POINTS = 768; /* that are drawn at a time */

static void power_logarithm(const struct kernel *kernel, const struct tile *tile) {
    vector_code()->take_logarithms(tile, -kernel->params[0] / 2);
}

static const struct kernel_type power = {
    .name = "power",
    .help = "r^-exponent, which interpolates",
    .params =
        (const struct param[]){
            {"exponent", PARAM_POSITIVE, .help = "(the intrinsic dimension; files need one)", .most = 1e12},
            {0},
        },
    .geometry = GEOMETRY_DISTANCE,
    .logarithm = power_logarithm,
    .nanoseconds = 1,
};

static const struct kernel_type *type_at(size_t index) { return index ? vector_code()->kernels[index - 1] : &power; }

static struct method_kind weight_kind(size_t index) {
    const struct kernel_type *type = type_at(index);
    return type ? (struct method_kind){type->name, type->help, type->params, .code = index} : (struct method_kind){0};
}

static bool lacks_exponent(const struct model *model) {
    return model->kind.code == 0 && model_own_axes(model) == AXIS_PARAMS;
}

static struct kernel kernel_of(const struct task *task) {
    const struct model *model = task->model;
    const struct position position = task_position(task, 0);
    struct kernel kernel = model_kernel(model, &position, model_value(model, AXIS_N, &position));
    kernel.type = type_at(model->kind.code);
    if (lacks_exponent(model))
        kernel.params[0] = (double)larger(data_dimension(&task->study->data, model_space(model, &position)), 1);
    return kernel;
}

/* A power is infinite at its own point, and random points do not repeat. */
static bool interpolates(const struct task *task) {
    const struct position position = task_position(task, 0);
    const struct data *data = &task->study->data;
    return task->model->kind.code == 0 && source_has_d(data->source) &&
           data_dimension(data, model_space(task->model, &position)) > 0;
}

static bool weights_check(const struct study *study, const struct model *model, struct error *error) {
    if (lacks_exponent(model) && (study->data.source->support == SUPPORT_FILES || data_off_manifold(&study->data) > 0))
        return fail(error, model->place,
                    "model '%s' needs an exponent or a kernel: data from files, or with noise off a manifold, has no "
                    "one intrinsic dimension",
                    model->name);
    return method_check_points(study, model, error);
}

static bool weights_share(const struct study *, const struct model *model, size_t axis) {
    return axis == AXIS_N && !model_kernel_uses_n(model);
}

static struct cost weights_cost(const struct task *task, int ranks) {
    const struct local_outline size = local_outline(task, !interpolates(task));
    const struct kernel kernel = kernel_of(task);
    const double width = (double)size.width, own = ceil((double)size.queries / ranks);
    const double pair = gram_seconds(&kernel, size.d) + (50 + 2.5 * width) / gram_flop_rate();
    struct cost cost = size.cost;
    cost.seconds += (double)size.n * (size.point_seconds + size.label_seconds + own * pair) +
                    1e-4 * log2(ranks) * (double)task->fit_count;
    cost.bytes += sizeof(double) * (own + POINTS) * (width + 3 * (double)size.d + 8);
    cost.solver = SOLVER_ALL_PAIRS;
    cost.until_saved = cost.seconds;
    return cost;
}

static void add_points(const struct local *local, struct smoother *smoother, size_t from, size_t to) {
    struct sample points = sample_new(smaller(POINTS, to - from), local->queries.d);
    double *labels = allocate_doubles(points.count * local->labels.width, "labels");
    for (size_t first = from; first < to; first += POINTS) {
        points.count = smaller(POINTS, to - first);
        supply_fill(&local->supply, first, &points);
        for (size_t i = 0; i < points.count; i++)
            labels_fill_row(&local->labels, local->trial, first + i, points.y[i], labels + i, points.count);
        smoother_add(smoother, &points, labels);
    }
    free(labels);
    sample_clear(&points);
}

/* Training points past n have no part in its train_mse, so their means may fail. */
static void run_trial(struct local *local) {
    const struct task *task = local->task;
    const struct kernel kernel = kernel_of(task);
    const struct interval own = local->own;
    const size_t m = local->labels.test_count;
    const struct sample queries = local_own_queries(local);
    struct smoother *smoother =
        smoother_new(&kernel, &queries, (ptrdiff_t)own.first - (ptrdiff_t)m, local->labels.width);
    for (size_t i = 0; i < task->fit_count; i++) {
        const size_t n = local_n(task, i);
        add_points(local, smoother, i ? local_n(task, i - 1) : 0, n);
        bool sound = true;
        for (size_t query = own.first; query < own.first + own.count; query++)
            sound &= smoother_means(smoother, query - own.first, local->means + query, local->queries.count,
                                    &local->spreads[query]) ||
                     query >= m + n;
        local_deliver(local, i, SOLVER_ALL_PAIRS, sound);
    }
    smoother_free(smoother);
}

static void weights_run(const struct task *task, const struct group *group, struct sink sink) {
    local_run(task, group, sink, !interpolates(task), run_trial);
}

const struct method method_nadaraya_watson = {
    .name = "nadaraya_watson",
    .help = "local: the mean of all labels, weighted by a kernel",
    .kind_key = "kernel",
    .has_default_kind = true,
    .is_local = true,
    .kind = weight_kind,
    .check = weights_check,
    .shares = weights_share,
    .cost = weights_cost,
    .run = weights_run,
};
