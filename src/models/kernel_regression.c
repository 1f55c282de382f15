/* Kernel ridge regression: f(x) = k(x, X) inv(K + ridge I) y. */
#include <math.h>

#include "kernels/gram.h"
#include "kernels/series.h"
#include "models/regression.h"
#include "solve/extended/polynomials.h"

/* A kernel is tried on so many points before a run. */
static constexpr int CHECKED_POINTS = 24;

static struct method_kind kernel_kind(size_t index) {
    const struct kernel_type *type = vector_code()->kernels[index];
    return type ? (struct method_kind){type->name, type->help, type->params, .kernel = type} : (struct method_kind){0};
}

static struct features kernel_features(const struct model *model, const struct kernel *kernel,
                                       const struct source *source, size_t d) {
    const struct kernel_type *type = model->kind.kernel;
    if (type->linear)
        return (struct features){FEATURES_POINTS, (double)d, .degree = 1};
    const double degree = type->texture ? type->texture(kernel).degree : INFINITY, offset = kernel->params[OFFSET];
    if (isinf(degree))
        return (struct features){FEATURES_NONE, .count = INFINITY};
    if (offset == 0)
        return (struct features){FEATURES_NONE, polynomials_homogeneous((double)d, degree), .degree = (size_t)degree};
    return (struct features){FEATURES_POLYNOMIAL, polynomials_count(source, (double)d, degree), (size_t)degree,
                             .offset = offset};
}

static bool check_cell(const struct study *study, const struct model *model, size_t cell, struct error *error) {
    const struct position position = model_position(model, cell);
    const struct kernel kernel = model_kernel(model, &position, model_value(model, AXIS_N, &position));
    const size_t count = smaller(CHECKED_POINTS, study->data.train_rows);
    struct sample sample = data_train(&study->data, model_space(model, &position), 0, count);
    struct cloud *cloud = cloud_new(&kernel, sample.x, count, sample.d, nullptr);
    struct gram *gram = gram_new(&kernel, vector_code(), cloud);
    double values[CHECKED_POINTS * CHECKED_POINTS];
    gram_fill(gram, (struct span){cloud, 0, count}, (struct span){cloud, 0, count}, false, values, count);
    gram_free(gram);
    cloud_free(cloud);
    sample_clear(&sample);
    for (size_t at = 0; at < count * count; at++)
        if (!isfinite(values[at]))
            return fail(error, kernel.formula ? model->axes[AXIS_PARAMS].place : model->place,
                        "the kernel of model '%s' gives %s between %s at d = %.0f", model->name,
                        isnan(values[at]) ? "NaN" : "infinity",
                        at % (count + 1) ? "two training points" : "a training point and itself (r = 0)", kernel.d);
    return true;
}

static bool kernel_check(const struct study *study, const struct model *model, struct error *error) {
    if (study->data.source->support == SUPPORT_FEATURES)
        return model->kind.kernel->linear ||
               fail(error, model->place, "model '%s': a spectrum is that of the linear kernel, so use kernel: linear",
                    model->name);
    if (model->solver == &solver_extended && model_kernel(model, &(struct position){{0}}, 1).formula)
        return fail(error, model->place,
                    "model '%s': a formula kernel has only double precision, so it cannot use solver: extended",
                    model->name);
    return check_cell(study, model, 0, error) && check_cell(study, model, model_cells(model) - 1, error);
}

const struct method method_kernel = {
    .name = "kernel",
    .help = "kernel ridge regression, f(x) = k(x, X) inv(K + ridge I) y",
    .kind_key = "kernel",
    .kind = kernel_kind,
    .check = kernel_check,
    .shares = regression_shares,
    .cost = regression_cost,
    .run = regression_run,
    .features = kernel_features,
};
