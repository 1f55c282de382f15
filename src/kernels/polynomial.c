#include "kernels/list.h"

static real power(real base, unsigned exponent) {
    real result = real_of(1);
    for (;; base = real_mul(base, base)) {
        if (exponent & 1U)
            result = real_mul(result, base);
        exponent >>= 1U;
        if (exponent == 0)
            return result;
    }
}

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const real offset = real_of(kernel->params[OFFSET]);
    const unsigned degree = (unsigned)kernel->params[DEGREE];
    for (scalar *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES)
        real_store(at, power(real_add(offset, real_load(at)), degree));
}

static double stages(const struct kernel *kernel) { return kernel->params[DEGREE]; }

static struct texture texture(const struct kernel *kernel) {
    const double degree = kernel->params[DEGREE];
    return (struct texture){INFINITY, sqrt((1 + kernel->params[OFFSET]) / degree), degree};
}

const struct kernel_type VARIANT(kernel_polynomial) = {
    .name = "polynomial",
    .help = "(offset + x.z)^degree",
    .params =
        (const struct param[]){
            [DEGREE] = {"degree", PARAM_COUNT, .help = "the power", .fallback = "2", .most = 1e6},
            [OFFSET] = {"offset", PARAM_NONNEGATIVE, .help = "added to x.z", .fallback = "1"},
            {0},
        },
    .geometry = GEOMETRY_DOT,
    .evaluate = evaluate,
    .series = polynomial_series,
    .stages = stages,
    .texture = texture,
    .nanoseconds = 0.1,
};
