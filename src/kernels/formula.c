#include "kernels/list.h"

static const struct scope scope = {.names = {"r", "dot", "n", "d"}};

static double value_at(const struct kernel *kernel, double r, double dot) {
    return formula_evaluate(kernel->formula, (const double[]){r, dot, kernel->n, kernel->d}, nullptr);
}

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    double *value = tile->value;
    const double *dots = tile->second;
    for (size_t at = 0; at < tile->rows * tile->columns; at++)
        value[at] = value_at(kernel, sqrt(value[at]), dots[at]);
}

/* Over steps this short, sixth differences leave nothing of a smooth function but its rounding errors, multiplied by
 * the square root of C(12, 6). The steps move the points apart as on a sphere. */
static double roughness(const struct kernel *kernel, double r, double dot, double step) {
    constexpr int ORDER = 6;
    constexpr int VALUES = 14;
    double values[VALUES], squares = 0;
    for (int i = 0; i < VALUES; i++)
        values[i] = value_at(kernel, r + r * step * (i + 1), dot - r * r * step * (i + 1));
    for (int order = 1; order <= ORDER; order++)
        for (int i = 0; i + order < VALUES; i++)
            values[i] = values[i + 1] - values[i];
    for (int i = 0; i < VALUES - ORDER; i++)
        squares += values[i] * values[i];
    return sqrt(squares / (VALUES - ORDER) / 924);
}

/* A kink, or the edge of the formula's domain, lies on one side only. */
static double rounding(const struct kernel *kernel, double r, double dot) {
    return fmin(roughness(kernel, r, dot, 1.7e-4), roughness(kernel, r, dot, -1.7e-4));
}

const struct kernel_type VARIANT(kernel_formula) = {
    .name = "formula",
    .help = "your own positive definite kernel",
    .params =
        (const struct param[]){
            {"formula", PARAM_FUNCTION, .help = "in r, dot, n and d", .required = true, .scope = &scope},
            {0},
        },
    .geometry = GEOMETRY_BOTH,
    .evaluate = evaluate,
    .rounding = rounding,
    .nanoseconds = 8 * LANES, /* it gains nothing from them */
};
