#include "theory/theory.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "theory/target.h"

/* A sample has so many rows for a model of up to QUICK_KERNELS kernels, and fewer for more, in the same time. */
static constexpr int QUICK_ROWS = 1000;
static constexpr int QUICK_KERNELS = 8;
static constexpr int FEWEST_ROWS = 200;
static constexpr int MOST_KERNELS = 2000;
static constexpr int LEAST_ROWS = 10;

/* A spectrum is listed for n up to NEAR_REACH or up to FAR_N, so that a cell's figures do not depend on the rest of the
 * grid. */
static constexpr double NEAR_REACH = 1e5;

/* A limit on a border between two cases is taken from the equations at these n, if they agree. */
static constexpr double FAR_N = 1e12;
static constexpr double NEARER_N = 1e10;

/* Double precision is taken to be enough past this ridge, and for kernels that are rougher than this. */
static constexpr double AMPLE_RIDGE = 1e-8;
#define ROUGH_CUSP 3

/* What a fit needs beyond the spread of its eigenvalues, as measured at the default tolerance. */
static constexpr double BITS_MARGIN = 10.0;

struct fit_memo {
    size_t d, n; /* positions + 1 that the members below are for */
    struct prediction prediction;
    bool has_outlook;
    struct outlook outlook;
};

struct kernel_memo {
    struct basis *basis, *far; /* `far` reaches FAR_N */
    double reach;
};

/* The data of one manifold_d. */
struct site {
    bool ready, on_sphere;
    struct profile energies[VERSIONS];
    struct sample sample;
};

struct theory {
    const struct study *study;
    const struct model *model;
    const struct estimates *estimates;
    size_t rows, d; /* d is the position + 1 that the members below are for */
    struct site *sites, *site;
    struct kernel_memo *kernels; /* one for each combination of the kernel's parameters */
    struct fit_memo *fits;       /* and of those with the ridge */
};

static size_t site_count(const struct model *model) {
    return model->has_manifold ? model->axes[model->axis_count - 1].count : 1;
}

/* The theory is that of one output, whose two classes are -1 and 1. With more, only the spectrum is of use. */
static struct sample labelled_sample(const struct data *data, struct space space, size_t rows) {
    const struct sample sample = data_train(data, space, 0, rows);
    for (size_t i = 0; data->classify && i < rows; i++)
        sample.y[i] = 2 * sample.y[i] - 1;
    return sample;
}

/* Its d is that of the points as they are fitted. A formula's own d is another, so that kernel has no type. */
static struct kernel kernel_at(const struct theory *theory, const struct position *position, double n) {
    struct kernel kernel = model_kernel(theory->model, position, n);
    if (!theory->model->has_manifold)
        return kernel;
    const double d = (double)data_width(&theory->study->data, model_space(theory->model, position), 1);
    kernel.type = d != kernel.d && kernel.formula && formula_uses(kernel.formula, "d") ? nullptr : kernel.type;
    kernel.d = d;
    return kernel;
}

static size_t quick_rows(const struct model *model) {
    const size_t kernels = model_kernels(model);
    const double rows = QUICK_ROWS * cbrt(fmin(1, QUICK_KERNELS / (double)kernels));
    return kernels > MOST_KERNELS || !model->kind.kernel ? 0 : larger((size_t)rows / 50 * 50, FEWEST_ROWS);
}

struct theory *theory_new(const struct study *study, const struct model *model, const struct estimates *estimates,
                          size_t rows) {
    struct theory *theory = allocate(1, sizeof *theory);
    *theory = (struct theory){study, model, estimates, .rows = rows ? rows : quick_rows(model)};
    if (study->data.source->support == SUPPORT_FILES)
        theory->rows = estimates ? estimates->rows : smaller(theory->rows, study->data.train_rows);
    theory->sites = allocate(site_count(model), sizeof *theory->sites);
    theory->kernels = allocate(model_stride(model, AXIS_RIDGE), sizeof *theory->kernels);
    theory->fits = allocate(model_stride(model, AXIS_NOISE), sizeof *theory->fits);
    return theory;
}

static void forget(struct theory *theory) {
    for (size_t i = 0; i < model_stride(theory->model, AXIS_RIDGE); i++) {
        basis_free(theory->kernels[i].basis);
        basis_free(theory->kernels[i].far);
        theory->kernels[i] = (struct kernel_memo){0};
    }
    for (struct site *site = theory->sites; site < theory->sites + site_count(theory->model); site++) {
        sample_clear(&site->sample);
        site->ready = false;
    }
}

void theory_free(struct theory *theory) {
    if (!theory)
        return;
    forget(theory);
    free(theory->sites);
    free(theory->kernels);
    free(theory->fits);
    free(theory);
}

static void move_to(struct theory *theory, const struct position *position) {
    const struct model *model = theory->model;
    if (theory->d != position->at[AXIS_D] + 1)
        forget(theory);
    theory->d = position->at[AXIS_D] + 1;
    struct site *site = theory->site = &theory->sites[model->has_manifold ? position->at[model->axis_count - 1] : 0];
    if (site->ready)
        return;
    const struct data *data = &theory->study->data;
    const struct space space = model_space(model, position);
    site->ready = true;
    site->on_sphere = data_law(data, space)->support == SUPPORT_SPHERE && space_own_d(space) > 1 && !data->classify &&
                      target_profile(data_target(data), (double)space_own_d(space), site->energies);
}

static bool is_exact(const struct theory *theory) {
    return theory->site->on_sphere || theory->study->data.source->support == SUPPORT_FEATURES;
}

static size_t index_within(const struct theory *theory, const struct position *position, size_t axis) {
    return model_cell(theory->model, position) % model_stride(theory->model, axis);
}

/* The caller frees the values. */
static double *decompose(struct theory *theory, const struct position *position, const struct kernel *kernel) {
    const struct model *model = theory->model;
    if (theory->rows < LEAST_ROWS)
        return nullptr;
    double *values = allocate_doubles(SAMPLED_ARRAYS * theory->rows, "a sample's spectrum");
    if (theory->estimates) {
        const size_t index = position->at[AXIS_D] * (model_kernels(model) / model->axes[AXIS_D].count) +
                             (model_kernel_uses_n(model) ? position->at[AXIS_N] * model_stride(model, AXIS_RIDGE) : 0) +
                             index_within(theory, position, AXIS_RIDGE);
        return memcpy(values, theory->estimates->values + index * SAMPLED_ARRAYS * theory->rows,
                      SAMPLED_ARRAYS * theory->rows * sizeof *values);
    }
    struct sample *sample = &theory->site->sample;
    if (!sample->x)
        *sample = labelled_sample(&theory->study->data, model_space(model, position), theory->rows);
    sampled_decompose(kernel, sample, values);
    return values;
}

static struct basis *basis_new(struct theory *theory, const struct position *position, const struct kernel *kernel,
                               double reach) {
    const struct data *data = &theory->study->data;
    if (!kernel->type)
        return basis_unknown();
    if (theory->site->on_sphere)
        return basis_on_sphere(kernel, theory->site->energies, reach);
    if (data->source->support == SUPPORT_FEATURES)
        return basis_of_features(data, reach);
    return basis_of_sample(kernel, data, decompose(theory, position, kernel), theory->rows);
}

struct basis *theory_basis(struct theory *theory, const struct position *position) {
    move_to(theory, position);
    const struct model *model = theory->model;
    double reach = model_value(model, AXIS_N, position);
    if (!model_kernel_follows_n(model, position))
        reach = reach <= NEAR_REACH && is_exact(theory) ? NEAR_REACH : FAR_N;
    struct kernel_memo *memo = &theory->kernels[index_within(theory, position, AXIS_RIDGE)];
    if (!memo->basis || memo->reach != reach) {
        const struct kernel kernel = kernel_at(theory, position, reach);
        basis_free(memo->basis);
        memo->basis = basis_new(theory, position, &kernel, reach);
        memo->reach = reach;
    }
    return memo->basis;
}

static struct fit_memo *fit_memo_of(struct theory *theory, const struct position *position) {
    struct fit_memo *memo = &theory->fits[index_within(theory, position, AXIS_NOISE)];
    if (memo->d != position->at[AXIS_D] + 1)
        *memo = (struct fit_memo){.d = position->at[AXIS_D] + 1};
    return memo;
}

static const struct prediction *predict(struct theory *theory, const struct position *position) {
    const struct model *model = theory->model;
    struct fit_memo *memo = fit_memo_of(theory, position);
    if (memo->n != position->at[AXIS_N] + 1)
        memo->prediction = basis_predict(theory_basis(theory, position), model_value(model, AXIS_N, position),
                                         model_value(model, AXIS_RIDGE, position));
    memo->n = position->at[AXIS_N] + 1;
    return &memo->prediction;
}

double theory_deviation(const struct theory *theory, const struct position *position) {
    const size_t classes = theory->study->data.summary.classes;
    const double level = model_value(theory->model, AXIS_NOISE, position);
    return classes ? sqrt(noise_variance(classes, level)) : level;
}

/* Flips shrink the target. */
static double bias_at(const struct theory *theory, const struct position *position, double bias2) {
    const size_t classes = theory->study->data.summary.classes;
    return classes > 2 ? NAN
                       : bias2 * pow(noise_shrinkage(classes, model_value(theory->model, AXIS_NOISE, position)), 2);
}

static struct prediction predict_at_level(struct theory *theory, const struct position *position) {
    struct prediction prediction = *predict(theory, position);
    for (size_t i = 0; i < VERSIONS; i++)
        prediction.versions[i].bias2 = bias_at(theory, position, prediction.versions[i].bias2);
    return prediction;
}

struct learning theory_learning(struct theory *theory, const struct position *position) {
    const struct prediction prediction = predict_at_level(theory, position);
    return prediction_at(&prediction, theory_deviation(theory, position));
}

double theory_bias2(struct theory *theory, const struct position *position) {
    const struct prediction prediction = predict_at_level(theory, position);
    return prediction_bias2(&prediction, theory_deviation(theory, position));
}

double theory_excess(struct theory *theory, const struct position *position) {
    const struct learning learning = theory_learning(theory, position);
    return learning_excess(&learning, theory_deviation(theory, position));
}

/* The least eigenvalue of K + ridge I goes with n kappa, and the largest entry with the first level's eigenvalue. */
double theory_bits(struct theory *theory, const struct position *position) {
    const struct model *model = theory->model;
    const double n = model_value(model, AXIS_N, position);
    if (!model->kind.kernel || !model->kind.kernel->texture || model_value(model, AXIS_RIDGE, position) > AMPLE_RIDGE)
        return 0;
    const struct kernel kernel = model_kernel(model, position, n);
    const enum support support = theory->study->data.source->support;
    if (kernel.type->texture(&kernel).cusp < ROUGH_CUSP || (support != SUPPORT_SPHERE && support != SUPPORT_FEATURES))
        return 0;
    move_to(theory, position);
    struct listed_level first;
    if (!is_exact(theory) || !basis_level(theory_basis(theory, position), 0, &first))
        return 0;
    const double log_kappa = predict(theory, position)->versions[BEST].log_kappa;
    return isfinite(log_kappa) ? (first.log_eigenvalue - log_kappa) / M_LN2 + BITS_MARGIN : 0;
}

static double value_at(const struct model *model, size_t axis, const struct position *position, double n) {
    return setting_at(&model->axes[axis], position->at[axis], n, model_value(model, AXIS_D, position));
}

static enum trend probe(const struct model *model, size_t axis, const struct position *position, double *logs) {
    for (size_t i = 0; i < PROBE_COUNT; i++)
        logs[i] = log(value_at(model, axis, position, probe_sizes[i]));
    return logs[0] == logs[2] ? TREND_SETTLES : trend_of(logs);
}

/* Sets the scaling, and the kernel that it is reduced to. False if the theorem does not cover how the kernel changes.
 */
static bool find_scaling(const struct theory *theory, const struct position *position, struct scaling *scaling,
                         struct kernel *kernel) {
    const struct model *model = theory->model;
    const enum support support = theory->study->data.source->support;
    *kernel = kernel_at(theory, position, probe_sizes[PROBE_COUNT - 1]);
    probe(model, AXIS_RIDGE, position, scaling->ridge);
    scaling->ridgeless = value_at(model, AXIS_RIDGE, position, 1) == 0 && isinf(scaling->ridge[0]);
    for (size_t i = 0; i < PROBE_COUNT; i++)
        scaling->points[i] = log(probe_sizes[i]);
    if (kernel->formula && formula_uses(kernel->formula, "n"))
        return false;
    for (size_t axis = AXIS_PARAMS; axis < model->axis_count; axis++) {
        double logs[PROBE_COUNT];
        const struct param *param = model->axes[axis].param;
        const enum trend trend = param_is_numeric(param) ? probe(model, axis, position, logs) : TREND_SETTLES;
        if (trend == TREND_SETTLES)
            continue;
        if (strcmp(param->name, "bandwidth") != 0 || support == SUPPORT_FILES || trend == TREND_UNCLEAR ||
            (trend == TREND_GROWS && !scaling->ridgeless))
            return false;
        kernel->params[axis - AXIS_PARAMS] = 1;
        for (size_t i = 0; trend == TREND_FALLS && i < PROBE_COUNT; i++)
            scaling->points[i] += (kernel->d - (support == SUPPORT_SPHERE)) * logs[i];
    }
    return true;
}

static struct learning learning_at_far(struct theory *theory, const struct position *position, double n) {
    struct kernel_memo *memo = &theory->kernels[index_within(theory, position, AXIS_RIDGE)];
    if (!memo->far || model_kernel_follows_n(theory->model, position)) {
        const struct kernel kernel = kernel_at(theory, position, n);
        basis_free(memo->far);
        memo->far = basis_new(theory, position, &kernel, FAR_N);
    }
    const struct prediction prediction = basis_predict(memo->far, n, value_at(theory->model, AXIS_RIDGE, position, n));
    return prediction_at(&prediction, 0);
}

static struct learning limit_of_equations(struct theory *theory, const struct position *position) {
    const struct learning far = learning_at_far(theory, position, FAR_N),
                          near = learning_at_far(theory, position, NEARER_N);
    const bool same_surplus = fabs(far.surplus - near.surplus) < 1e-3 * far.surplus;
    const bool same_bias = fabs(far.bias2 - near.bias2) < 1e-3 * far.bias2;
    if (!(same_surplus || far.surplus < near.surplus / 2) || !(same_bias || far.bias2 <= near.bias2 / 2) ||
        !(same_surplus || same_bias))
        return learning_absent;
    return (struct learning){NAN, same_surplus ? far.surplus : 0, same_bias ? far.bias2 : 0};
}

static struct outlook outlook_of(struct theory *theory, const struct position *position) {
    move_to(theory, position);
    struct scaling scaling;
    struct kernel kernel;
    if (!theory->model->kind.kernel || !find_scaling(theory, position, &scaling, &kernel))
        return (struct outlook){REGIME_INCONCLUSIVE, NAN, learning_absent};
    struct basis *own =
        model_kernel_follows_n(theory->model, position) ? basis_new(theory, position, &kernel, 1) : nullptr;
    const struct decay decay = basis_decay(own ? own : theory_basis(theory, position));
    basis_free(own);
    struct outlook outlook = regime_outlook(&decay, &scaling);
    if (outlook.regime == REGIME_TEMPERED && isnan(outlook.limit.surplus) && is_exact(theory))
        outlook.limit = limit_of_equations(theory, position);
    return outlook;
}

struct forecast theory_forecast(struct theory *theory, const struct position *position) {
    struct fit_memo *memo = fit_memo_of(theory, position);
    if (!memo->has_outlook)
        memo->outlook = outlook_of(theory, position);
    memo->has_outlook = true;
    const struct outlook *outlook = &memo->outlook;
    const size_t classes = theory->study->data.summary.classes;
    const double noise = theory_deviation(theory, position);
    if (noise == 0 || (classes && model_value(theory->model, AXIS_NOISE, position) >= noise_chance(classes)))
        return (struct forecast){REGIME_INCONCLUSIVE, outlook->exponent, NAN};
    struct learning limit = outlook->limit;
    limit.bias2 = bias_at(theory, position, limit.bias2);
    return (struct forecast){outlook->regime, outlook->exponent, learning_excess(&limit, noise)};
}

struct estimates theory_estimates_shape(const struct study *study, const struct model *model) {
    const size_t rows = smaller(quick_rows(model), study->data.train_rows);
    const bool needed = study->data.source->support == SUPPORT_FILES && rows >= LEAST_ROWS;
    return needed ? (struct estimates){model_kernels(model), rows, nullptr} : (struct estimates){0};
}

struct estimates theory_estimates(const struct study *study, const struct model *model) {
    struct estimates estimates = theory_estimates_shape(study, model);
    if (estimates.kernels == 0)
        return estimates;
    const size_t inner = model_stride(model, AXIS_RIDGE), size = SAMPLED_ARRAYS * estimates.rows;
    const size_t each_d = estimates.kernels / model->axes[AXIS_D].count;
    struct sample sample = {0};
    estimates.values = allocate_doubles(estimates.kernels * size, "the samples' spectra");
    for (size_t i = 0; i < estimates.kernels; i++) {
        const struct position position =
            model_position(model, i / each_d * model_stride(model, AXIS_D) +
                                      i % each_d / inner * model_stride(model, AXIS_N) + i % inner);
        if (i % each_d == 0) {
            sample_clear(&sample);
            sample = labelled_sample(&study->data, model_space(model, &position), estimates.rows);
        }
        const struct kernel kernel = model_kernel(model, &position, model_value(model, AXIS_N, &position));
        sampled_decompose(&kernel, &sample, estimates.values + i * size);
    }
    sample_clear(&sample);
    return estimates;
}
