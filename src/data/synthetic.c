/* Sources that draw their points at random and label them by a formula. */
#include <math.h>

#include "base/memory.h"
#include "base/sums.h"
#include "data/data.h"

enum { TARGET, TEST_POINTS };

/* So many coordinates are tried before a run. A label that fails later makes its cells `not_finite`. */
enum { CHECKED_COORDINATES = 500000 };

static const struct scope target_scope = {.names = {"d"}, .coordinates = true};

static const struct param params[] = {
    [TARGET] = {"target", PARAM_FUNCTION, .help = "the clean label, a formula in x1, x2, ... and d", .fallback = "0",
                .scope = &target_scope},
    [TEST_POINTS] = {"test_points", PARAM_COUNT, .help = "size of the test set", .fallback = "2000", .most = 1e8},
    {0},
};

const struct formula *data_target(const struct data *data) { return data->settings[TARGET].values[0].formula; }

static bool synthetic_open(struct data *data, struct error *error) {
    (void)error;
    const struct formula *target = data_target(data);
    data->summary.test_points = (uint64_t)data->settings[TEST_POINTS].values[0].number;
    data->summary.has_signal = !formula_is_constant(target) || formula_evaluate(target, NULL, NULL) != 0;
    data->train_rows = SIZE_MAX;
    return true;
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

static bool synthetic_check(const struct data *data, const struct setting *dimensions, size_t n, size_t trials,
                            struct error *error) {
    const size_t needed = formula_last_coordinate(data_target(data));
    if ((double)needed > dimensions->values[0].number)
        return fail(error, data->settings[TARGET].place, "target uses x%zu, but the grid has d = %.0f", needed,
                    dimensions->values[0].number);
    for (size_t i = 0; i < dimensions->count; i++) {
        const size_t d = (size_t)dimensions->values[i].number;
        size_t points = CHECKED_COORDINATES / dimensions->count / d;
        if (!labels_are_finite(data, data_test(data, d, n, smaller(points, data->summary.test_points)), error))
            return false;
        for (size_t trial = 0; trial < trials && points > 0; trial++, points -= smaller(points, n))
            if (!labels_are_finite(data, data_train(data, d, trial, smaller(points, n)), error))
                return false;
    }
    return true;
}

static void draw_each(const struct data *data, struct stream stream, struct sample *sample,
                      void (*point)(struct stream stream, size_t index, double *x)) {
    const double d = (double)sample->d;
    for (size_t i = 0; i < sample->count; i++) {
        double *x = sample->x + i * sample->d;
        point(stream, i, x);
        sample->y[i] = formula_evaluate(data_target(data), &d, x);
    }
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
    static void NAME##_draw(const struct data *data, struct stream stream, struct sample *sample) { \
        draw_each(data, stream, sample, NAME##_point); \
    } \
    const struct source source_##NAME = { \
        .name = #NAME, \
        .help = (HELP), \
        .params = params, \
        .support = (SUPPORT), \
        .normal = (NORMAL), \
        .open = synthetic_open, \
        .check = synthetic_check, \
        .draw = NAME##_draw, \
    }

SYNTHETIC_SOURCE(sphere, SUPPORT_SPHERE, false, "uniform on the unit sphere in R^d");
SYNTHETIC_SOURCE(gaussian, SUPPORT_SOLID, true, "normal with covariance I/d");
SYNTHETIC_SOURCE(cube, SUPPORT_SOLID, false, "uniform on [-1, 1]^d");
