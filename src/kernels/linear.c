#include "kernels/list.h"

/* The geometry is already the answer. */
static void evaluate(const struct kernel *, const struct tile *) {}

static struct texture texture(const struct kernel *) { return (struct texture){INFINITY, 1, 1}; }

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
