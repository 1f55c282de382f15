/* With s = sqrt(2 nu) r / h: exp(-s) times 1, 1 + s or 1 + s + s^2/3. */
#include "kernels/list.h"

enum { RATE, LINEAR, QUADRATIC };

static inline real profile(real r, const real *constants) {
    const real s = real_mul(constants[RATE], r);
    const real factor = real_mul_add(real_mul_add(constants[QUADRATIC], s, constants[LINEAR]), s, real_of(1));
    return real_mul(factor, real_decay(real_scale(-1, s)));
}

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const double nu = kernel->params[NU];
    const real constants[] = {[RATE] = real_div(real_sqrt(real_of(2 * nu)), real_of(kernel->params[BANDWIDTH])),
                              [LINEAR] = real_of(nu > 1),
                              [QUADRATIC] = real_div(real_of(nu > 2), real_of(3))};
    each_distance(tile, profile, constants);
}

static void logarithm(const struct kernel *kernel, const struct tile *tile) {
    const size_t count = tile->rows * tile->columns;
    const double nu = kernel->params[NU], rate = sqrt(2 * nu) / kernel->params[BANDWIDTH], linear = nu > 1,
                 quadratic = (nu > 2) / 3.0;
    double *values = tile->value, *distances = tile->spare;
#pragma omp simd
    for (size_t at = 0; at < count; at++) {
        const double s = distances[at] = rate * sqrt(values[at]);
        values[at] = 1 + s * (linear + s * quadratic);
    }
    vector_code()->take_logarithms(tile, 1);
#pragma omp simd
    for (size_t at = 0; at < count; at++)
        values[at] -= distances[at];
}

static struct texture texture(const struct kernel *kernel) {
    return (struct texture){2 * kernel->params[NU], kernel->params[BANDWIDTH], INFINITY};
}

const struct kernel_type VARIANT(kernel_matern) = {
    .name = "matern",
    .help = "Matern; nu = 1/2 is laplace",
    .params =
        (const struct param[]){
            [BANDWIDTH] = PARAM_BANDWIDTH,
            [NU] = {"nu", PARAM_POSITIVE, .help = "smoothness: 1/2, 3/2 or 5/2", .fallback = "3/2",
                    .choices = (const double[]){0.5, 1.5, 2.5, 0}},
            {0},
        },
    .geometry = GEOMETRY_DISTANCE,
    .evaluate = evaluate,
    .logarithm = logarithm,
    .series = matern_series,
    .texture = texture,
    .nanoseconds = 0.95,
};
