/* Least squares among the polynomials up to a degree, with the least norm in an orthonormal basis. */
#include "models/regression.h"
#include "solve/extended/polynomials.h"

static const struct param params[] = {
    {"degree", PARAM_WHOLE, .help = "the highest total degree", .required = true, .most = FEATURES_MAX},
    {0},
};

static struct method_kind polynomial_kind(size_t index) {
    return index == 0 ? (struct method_kind){"polynomial", .params = params} : (struct method_kind){0};
}

static struct features polynomial_features(const struct model *, const struct kernel *settings,
                                           const struct source *source, size_t d) {
    const double degree = settings->params[0];
    return (struct features){FEATURES_POLYNOMIAL, polynomials_count(source, (double)d, degree), (size_t)degree,
                             .offset = 1};
}

/* For data of no known law the basis follows the training points. */
static bool polynomial_shares(const struct study *study, const struct model *model, size_t axis) {
    const bool lawless = study->data.source->support == SUPPORT_FILES || data_off_manifold(&study->data) > 0;
    return regression_shares(study, model, axis) && !(axis == AXIS_N && lawless);
}

const struct method method_polynomial = {
    .name = "polynomial",
    .help = "least squares among polynomials, of least norm",
    .kind = polynomial_kind,
    .check = regression_check,
    .shares = polynomial_shares,
    .cost = regression_cost,
    .run = regression_run,
    .features = polynomial_features,
};
