#include "base/record.h"

#include <math.h>
#include <stddef.h>

const char *const status_names[] = {"missing", "ok", "unresolved", "not_finite", "unconverged", "min_norm", nullptr};
const char *const solver_names[] = {"none",     "dense", "ridge_path", "iterative",
                                    "extended", "tree",  "all_pairs",  nullptr};
const char *const precision_names[] = {"none", "double", "mixed", "double_double", "multiprecision", nullptr};
const char *const reason_names[] = {"none",           "forced_solver", "formula_kernel", "precision_limit", "memory",
                                    "rounded_labels", "underflow",     "weights",        "vanishing",       nullptr};

const char *const reason_texts[] = {
    [REASON_NONE] = "",
    [REASON_FORCED_SOLVER] = "this solver cannot meet the tolerance; try solver: auto",
    [REASON_FORMULA] = "the formula kernel is not positive definite here, or needs more than double precision",
    [REASON_PRECISION] = "the system is singular, or needs more precision than one of its size is given",
    [REASON_MEMORY] = "the solver that it needs does not fit the memory",
    [REASON_LABELS] = "the fit magnifies the rounding of its clean labels beyond the tolerance",
    [REASON_UNDERFLOW] = "the eigenvalues underflow before this n",
    [REASON_WEIGHTS] = "at some point the kernel's weights are negative, or all 0 in double precision",
    [REASON_VANISHING] = "no error: at some test point the predictions underflow; try a larger bandwidth",
};

const struct record record_missing = {
    .excess = NAN,
    .excess_clean = NAN,
    .variance_noise = NAN,
    .variance_init = NAN,
    .train_mse = NAN,
    .error = NAN,
    .error_clean = NAN,
    .residual = NAN,
    .error_estimate = NAN,
    .seconds = NAN,
    .iterations = NAN,
};
