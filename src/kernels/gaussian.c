#include "kernels/list.h"

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const real bandwidth = real_of(kernel->params[0]);
    const real rate = real_div(real_of(-0.5), real_mul(bandwidth, bandwidth));
    for (scalar *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES)
        real_store(at, real_decay(real_mul(rate, real_load(at))));
}

static void logarithm(const struct kernel *kernel, const struct tile *tile) {
    const size_t count = tile->rows * tile->columns;
    const double rate = -0.5 / (kernel->params[BANDWIDTH] * kernel->params[BANDWIDTH]);
    double *values = tile->value;
#pragma omp simd
    for (size_t at = 0; at < count; at++)
        values[at] *= rate;
}

static struct texture texture(const struct kernel *kernel) {
    return (struct texture){INFINITY, kernel->params[BANDWIDTH], INFINITY};
}

const struct kernel_type VARIANT(kernel_gaussian) = {
    .name = "gaussian",
    .help = "exp(-r^2 / 2h^2)",
    .params = (const struct param[]){PARAM_BANDWIDTH, {0}},
    .geometry = GEOMETRY_DISTANCE,
    .evaluate = evaluate,
    .logarithm = logarithm,
    .series = gaussian_series,
    .texture = texture,
    .nanoseconds = 0.7,
};
