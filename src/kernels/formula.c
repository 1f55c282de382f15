#include "kernels/list.h"

static const struct scope scope = {.names = {"r", "dot", "n", "d"}};

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    for (size_t at = 0; at < tile->rows * tile->columns; at++) {
        const double variables[] = {sqrt(tile->value[at]), tile->second[at], kernel->n, kernel->d};
        tile->value[at] = formula_evaluate(kernel->formula, variables, NULL);
    }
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
    .nanoseconds = 25,
};
