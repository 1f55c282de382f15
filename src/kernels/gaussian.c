#include "kernels/list.h"

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const real bandwidth = real_of(kernel->params[0]);
    const real rate = real_div(real_of(-0.5), real_mul(bandwidth, bandwidth));
    for (double *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES)
        real_store(at, real_exp(real_mul(rate, real_load(at))));
}

const struct kernel_type VARIANT(kernel_gaussian) = {
    .name = "gaussian",
    .help = "exp(-r^2 / 2h^2)",
    .params = (const struct param[]){PARAM_BANDWIDTH, {0}},
    .geometry = GEOMETRY_DISTANCE,
    .evaluate = evaluate,
    .series = gaussian_series,
    .nanoseconds = 1.5,
};
