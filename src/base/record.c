#include "base/record.h"

#include <math.h>
#include <stddef.h>

const char *const status_names[] = {"missing", "ok", "unresolved", "not_finite", "unconverged", NULL};
const char *const solver_names[] = {"none", "dense", "ridge_path", "iterative", NULL};
const char *const precision_names[] = {"none", "double", "mixed", NULL};

const struct record record_missing = {
    .excess = NAN,
    .excess_clean = NAN,
    .variance_noise = NAN,
    .train_mse = NAN,
    .residual = NAN,
    .error_estimate = NAN,
    .seconds = NAN,
    .iterations = NAN,
};
