#include "kernels/list.h"

static inline real profile(real r, const real *rate) { return real_decay(real_mul(*rate, r)); }

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const real rate = real_div(real_of(-1), real_of(kernel->params[BANDWIDTH]));
    each_distance(tile, profile, &rate);
}

static void logarithm(const struct kernel *kernel, const struct tile *tile) {
    const size_t count = tile->rows * tile->columns;
    const double rate = -1 / kernel->params[BANDWIDTH];
    double *values = tile->value;
#pragma omp simd
    for (size_t at = 0; at < count; at++)
        values[at] = rate * sqrt(values[at]);
}

static struct texture texture(const struct kernel *kernel) {
    return (struct texture){1, kernel->params[BANDWIDTH], INFINITY};
}

const struct kernel_type VARIANT(kernel_laplace) = {
    .name = "laplace",
    .help = "exp(-r / h)",
    .params = (const struct param[]){PARAM_BANDWIDTH, {0}},
    .geometry = GEOMETRY_DISTANCE,
    .evaluate = evaluate,
    .logarithm = logarithm,
    .series = laplace_series,
    .texture = texture,
    .nanoseconds = 0.8,
};
