#include "kernels/list.h"

/* The geometry is already the answer. */
static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    (void)kernel;
    (void)tile;
}

static struct texture texture(const struct kernel *kernel) {
    (void)kernel;
    return (struct texture){INFINITY, 1, 1};
}

const struct kernel_type VARIANT(kernel_linear) = {
    .name = "linear",
    .help = "x.z",
    .params = (const struct param[]){{0}},
    .geometry = GEOMETRY_DOT,
    .linear = true,
    .evaluate = evaluate,
    .series = linear_series,
    .texture = texture,
};
