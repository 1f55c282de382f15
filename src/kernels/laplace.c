#include "kernels/list.h"

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const real rate = real_div(real_of(-1), real_of(kernel->params[0]));
    for (double *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES)
        real_store(at, real_exp(real_mul(rate, real_sqrt(real_load(at)))));
}

const struct kernel_type VARIANT(kernel_laplace) = {
    .name = "laplace",
    .help = "exp(-r / h)",
    .params = (const struct param[]){PARAM_BANDWIDTH, {0}},
    .geometry = GEOMETRY_DISTANCE,
    .evaluate = evaluate,
    .series = laplace_series,
    .nanoseconds = 2,
};
