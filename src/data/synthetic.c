/* Sources that draw their points at random and label them by a formula. */
#include <math.h>

#include "base/memory.h"
#include "base/sums.h"
#include "data/data.h"

enum { TARGET, TEST_POINTS, MANIFOLD_D, OFF_MANIFOLD_NOISE };

/* So many coordinates are tried before a run. A label that fails later makes its cells `not_finite`. */
static constexpr int CHECKED_COORDINATES = 500000;

static const struct scope target_scope = {.names = {"d"}, .coordinates = true};

static const struct param params[] = {
    [TARGET] = {"target", PARAM_FUNCTION, .help = "the clean label, a formula in x1, x2, ... and d", .fallback = "0",
                .scope = &target_scope},
    [TEST_POINTS] = {"test_points", PARAM_COUNT, .help = "size of the test set", .fallback = "2000", .most = 1e8},
    [MANIFOLD_D] = {"manifold_d", PARAM_COUNT, .axis = true,
                    .help = "the source has so many coordinates, and is rotated into R^d; may be a list", .most = 1e6},
    [OFF_MANIFOLD_NOISE] = {"off_manifold_noise", PARAM_NONNEGATIVE,
                            .help = "standard deviation along each of the other directions", .fallback = "0",
                            .most = 1e100},
    {0},
};

const struct formula *data_target(const struct data *data) { return data->settings[TARGET].values[0].formula; }

const struct setting *data_manifolds(const struct data *data) {
    return source_has_d(data->source) && data->settings[MANIFOLD_D].count ? &data->settings[MANIFOLD_D] : nullptr;
}

double data_off_manifold(const struct data *data) {
    return source_has_d(data->source) ? data->settings[OFF_MANIFOLD_NOISE].values[0].number : 0;
}

static bool synthetic_open(struct data *data, struct error *error) {
    const struct formula *target = data_target(data);
    data->summary.test_points = (uint64_t)data->settings[TEST_POINTS].values[0].number;
    data->summary.has_signal = !formula_is_constant(target) || formula_evaluate(target, nullptr, nullptr) != 0;
    data->summary.classes = data->classify ? 2 : 0;
    data->train_rows = SIZE_MAX;
    if (data_off_manifold(data) > 0 && !data_manifolds(data))
        return fail(error, data->settings[OFF_MANIFOLD_NOISE].place, "off_manifold_noise needs manifold_d");
    return !data->classify || data->summary.has_signal ||
           fail(error, data->settings[TARGET].place,
                "in classification the class is the target's sign, and 0 has none; set a target such as x1, or 1");
}

/* Consumes the sample. */
static bool labels_are_finite(const struct data *data, struct sample sample, struct error *error) {
    size_t i = 0;
    while (i < sample.count && isfinite(sample.y[i]))
        i++;
    const bool ok = i == sample.count;
    if (!ok) {
        const struct setting *target = &data->settings[TARGET];
        error_set(error, target->place, "target '%.200s' gives %s at d = %zu, x = (", setting_text(target),
                  isnan(sample.y[i]) ? "NaN" : "infinity", sample.d);
        for (size_t k = 0; k < smaller(sample.d, 5); k++)
            error_append(error, "%s%.3g", k ? ", " : "", sample.x[i * sample.d + k]);
        error_append(error, "%s)", sample.d > 5 ? ", ..." : "");
    }
    sample_clear(&sample);
    return ok;
}

static bool check_space(const struct data *data, struct space space, size_t points, size_t n, size_t trials,
                        struct error *error) {
    if (!labels_are_finite(data, data_test(data, space, n, smaller(points, data->summary.test_points)), error))
        return false;
    for (size_t trial = 0; trial < trials && points > 0; trial++, points -= smaller(points, n))
        if (!labels_are_finite(data, data_train(data, space, trial, smaller(points, n)), error))
            return false;
    return true;
}

static bool synthetic_check(const struct data *data, const struct setting *dimensions, size_t n, size_t trials,
                            struct error *error) {
    const struct setting *manifolds = data_manifolds(data), *own = manifolds ? manifolds : dimensions;
    const size_t needed = formula_last_coordinate(data_target(data));
    if (own->values[own->count - 1].number > dimensions->values[0].number && manifolds)
        return fail(error, own->place, "manifold_d = %.0f is above the grid's d = %.0f",
                    own->values[own->count - 1].number, dimensions->values[0].number);
    if ((double)needed > own->values[0].number)
        return fail(error, data->settings[TARGET].place, "target uses x%zu, but %s = %.0f", needed,
                    manifolds ? "manifold_d" : "the grid has d", own->values[0].number);
    bool ok = true;
    for (size_t i = 0; ok && i < own->count; i++) {
        const size_t d = (size_t)own->values[i].number;
        ok = check_space(data, (struct space){d, 0}, CHECKED_COORDINATES / own->count / d, n, trials, error);
    }
    return ok;
}

static double synthetic_label(const struct supply *supply, size_t, const double *x) {
    const double value = formula_evaluate(data_target(supply->data), &(double){(double)supply->stream.d}, x);
    return supply->data->classify && !isnan(value) ? value > 0 : value;
}

static void leave_manifold(const struct supply *supply, size_t index, double *x) {
    struct stream stream = supply->stream;
    stream.purpose = stream.purpose == PURPOSE_TRAIN ? PURPOSE_OFF_TRAIN : PURPOSE_OFF_TEST;
    random_normal_quickly(stream, index, supply->width - stream.d, x + stream.d);
    const double deviation = data_off_manifold(supply->data);
    for (size_t k = stream.d; k < supply->width; k++)
        x[k] *= deviation;
}

static void divide(double *x, size_t d, double by) {
    for (size_t k = 0; k < d; k++)
        x[k] /= by;
}

static void sphere_point(struct stream stream, size_t index, double *x) {
    random_normal(stream, index, stream.d, x);
    divide(x, stream.d, sqrt(sum_squares(x, stream.d)));
}

static void gaussian_point(struct stream stream, size_t index, double *x) {
    random_normal(stream, index, stream.d, x);
    divide(x, stream.d, sqrt((double)stream.d));
}

static void cube_point(struct stream stream, size_t index, double *x) {
    random_uniform(stream, index, stream.d, x);
    for (size_t k = 0; k < stream.d; k++)
        x[k] = 2 * x[k] - 1;
}

#define SYNTHETIC_SOURCE(NAME, SUPPORT, NORMAL, HELP) \
    static void NAME##_supply(const struct supply *supply, size_t index, double *x) { \
        NAME##_point(supply->stream, index, x); \
        if (supply->width > supply->stream.d) \
            leave_manifold(supply, index, x); \
    } \
    const struct source source_##NAME = { \
        .name = #NAME, \
        .help = (HELP), \
        .params = params, \
        .support = (SUPPORT), \
        .normal = (NORMAL), \
        .open = synthetic_open, \
        .check = synthetic_check, \
        .point = NAME##_supply, \
        .label = synthetic_label, \
    }

SYNTHETIC_SOURCE(sphere, SUPPORT_SPHERE, false, "uniform on the unit sphere in R^d");
SYNTHETIC_SOURCE(gaussian, SUPPORT_SOLID, true, "normal with covariance I/d");
SYNTHETIC_SOURCE(cube, SUPPORT_SOLID, false, "uniform on [-1, 1]^d");
