/* With s = sqrt(2 nu) r / h: exp(-s) times 1, 1 + s or 1 + s + s^2/3. */
#include "kernels/list.h"

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const double nu = kernel->params[NU];
    const real rate = real_div(real_sqrt(real_of(2 * nu)), real_of(kernel->params[BANDWIDTH]));
    const real linear = real_of(nu > 1), quadratic = real_div(real_of(nu > 2), real_of(3));
    for (double *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES) {
        const real s = real_mul(rate, real_sqrt(real_load(at)));
        const real factor = real_mul_add(real_mul_add(quadratic, s, linear), s, real_of(1));
        real_store(at, real_mul(factor, real_exp(real_scale(-1, s))));
    }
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
    .series = matern_series,
    .nanoseconds = 2.3,
};
