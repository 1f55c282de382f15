#include "theory/basis.h"

#include <float.h>
#include <stdlib.h>

#include "base/gamma.h"
#include "base/memory.h"
#include "base/sums.h"
#include "theory/harmonics.h"
#include "theory/meridian.h"

/* How far the two versions of a prediction may differ: from quadrature, and from a sample and its first half. */
static constexpr double QUADRATURE_DOUBT = 1e-2;
static constexpr double SAMPLE_DOUBT = 0.2;

struct basis {
    enum { BASIS_NONE, BASIS_SPHERE, BASIS_FEATURES, BASIS_SAMPLE } kind;
    struct kernel kernel;
    const struct data *data;
    struct sphere *sphere;
    const struct profile *energies;
    struct recipe recipe;
    struct spectrum spectrum;
    double *values;
    struct sampled sampled;
    struct decay decay;
    bool has_decay;
};

struct basis *basis_unknown(void) { return allocate(1, sizeof(struct basis)); }

struct basis *basis_on_sphere(const struct kernel *kernel, const struct profile energies[VERSIONS], double reach) {
    struct basis *basis = allocate(1, sizeof *basis);
    *basis = (struct basis){.kernel = *kernel, .sphere = sphere_new(kernel, energies, reach), .energies = energies};
    basis->kind = basis->sphere ? BASIS_SPHERE : BASIS_NONE;
    return basis;
}

struct basis *basis_of_features(const struct data *data, double reach) {
    struct basis *basis = allocate(1, sizeof *basis);
    basis->recipe = data_recipe(data);
    basis->kind = recipe_tail(&basis->recipe, 0, reach, &basis->spectrum).kind ? BASIS_NONE : BASIS_FEATURES;
    spectrum_sort(&basis->spectrum);
    return basis;
}

/* On points that fill R^d: the number of polynomials that the kernel spans, or infinity. */
static double rank_of(const struct kernel *kernel) {
    struct series series = {.last = {INFINITY, INFINITY}};
    if (kernel->type->geometry == GEOMETRY_DOT && kernel->type->series)
        kernel->type->series(kernel, &series);
    else if (kernel->formula && !formula_uses(kernel->formula, "r") && meridian_cusp(kernel) == INFINITY)
        series.last[0] = series.last[1] = meridian_degree(kernel);
    const double degree = fmax(series.last[0], series.last[1]);
    const bool homogeneous = fmin(series.last[0], series.last[1]) < 0;
    return isinf(degree) ? INFINITY : fmin(round(exp(log_choose(degree, kernel->d - homogeneous))), DBL_MAX);
}

struct basis *basis_of_sample(const struct kernel *kernel, const struct data *data, double *values, size_t rows) {
    struct basis *basis = allocate(1, sizeof *basis);
    *basis = (struct basis){values && isnan(values[0]) ? BASIS_NONE : BASIS_SAMPLE, *kernel, data, .values = values};
    if (values)
        basis->sampled = sampled_from(values, rows, rank_of(kernel));
    return basis;
}

void basis_free(struct basis *basis) {
    if (!basis)
        return;
    sphere_free(basis->sphere);
    spectrum_clear(&basis->spectrum);
    free(basis->values);
    free(basis);
}

struct prediction basis_predict(struct basis *basis, double n, double ridge) {
    if (basis->kind == BASIS_SAMPLE)
        return (struct prediction){
            {sampled_learning(&basis->sampled, BEST, n, ridge), sampled_learning(&basis->sampled, CHECK, n, ridge)},
            SAMPLE_DOUBT};
    const struct learning best = basis->kind == BASIS_SPHERE     ? sphere_learning(basis->sphere, BEST, n, ridge)
                                 : basis->kind == BASIS_FEATURES ? learning_solve(&basis->spectrum, n, ridge)
                                                                 : learning_absent;
    const bool doubt = basis->kind == BASIS_SPHERE && sphere_in_doubt(basis->sphere);
    return (struct prediction){{best, doubt ? sphere_learning(basis->sphere, CHECK, n, ridge) : best},
                               QUADRATURE_DOUBT};
}

static bool is_near(double a, double b, double allowed) { return a == b || fabs(a - b) <= allowed; }

struct learning prediction_at(const struct prediction *prediction, double noise) {
    const struct learning *best = &prediction->versions[BEST], *check = &prediction->versions[CHECK];
    const double excess = learning_excess(best, noise), doubt = prediction->doubt;
    return is_near(best->log_kappa, check->log_kappa, 2 * doubt) &&
                   is_near(best->surplus, check->surplus, doubt * best->surplus) &&
                   is_near(excess, learning_excess(check, noise), doubt * excess)
               ? *best
               : learning_absent;
}

double prediction_bias2(const struct prediction *prediction, double noise) {
    const double bias2 = prediction_at(prediction, noise).bias2;
    return is_near(bias2, prediction->versions[CHECK].bias2, prediction->doubt * bias2) ? bias2 : NAN;
}

double basis_reach(const struct basis *basis, double ridge) {
    return basis->kind == BASIS_SAMPLE ? sampled_reach(&basis->sampled, ridge) : NAN;
}

/* A sample is too small to show the decay, but the kernel's smoothness gives it on a known manifold. A kernel without a
 * bias is homogeneous, and sees only directions. */
static struct decay decay_of_sample(const struct basis *basis) {
    const struct kernel *kernel = &basis->kernel;
    const enum support support = basis->data->source->support;
    struct series series = {.cusp = NAN};
    if (kernel->type->series)
        kernel->type->series(kernel, &series);
    else if (!formula_uses(kernel->formula, "dot"))
        series.cusp = meridian_cusp(kernel);
    const bool finite = isfinite(rank_of(kernel));
    const bool universal =
        !finite && !isnan(series.cusp) && !(kernel->type->lift && kernel->type->lift(kernel).extra == 0);
    const double dimension = kernel->d - (support == SUPPORT_SPHERE);
    struct decay decay =
        decay_of_cusp(universal && support != SUPPORT_FILES && dimension > 0 ? series.cusp : NAN, dimension);
    if (finite || dimension == 0)
        decay.kind = DECAY_FINITE;
    if (support == SUPPORT_FILES || basis->data->classify || !basis->data->summary.has_signal)
        return decay; /* what is judged there leaves out the target */
    const struct gram_spectrum *whole = &basis->sampled.versions[BEST];
    decay.energy = whole->rows ? mean(whole->squares, whole->rows) : NAN;
    decay.outside = universal ? 0 : NAN;
    if (basis->sampled.complete) {
        const double outside = mean(whole->squares + whole->rank, whole->rows - whole->rank);
        decay.outside = outside > 1e-12 * decay.energy ? outside : 0;
    }
    return decay;
}

struct decay basis_decay(struct basis *basis) {
    if (!basis->has_decay)
        basis->decay = basis->kind == BASIS_SPHERE     ? sphere_decay(basis->sphere)
                       : basis->kind == BASIS_FEATURES ? recipe_decay(&basis->recipe)
                       : basis->kind == BASIS_SAMPLE
                           ? decay_of_sample(basis)
                           : (struct decay){DECAY_UNKNOWN, NAN, .energy = NAN, .outside = NAN};
    basis->has_decay = true;
    return basis->decay;
}

static bool level_on_sphere(const struct basis *basis, double index, struct listed_level *level) {
    const bool odd = fmod(index, 2) == 1;
    const double energy = profile_at(&basis->energies[BEST], index, odd);
    const bool known = is_near(energy, profile_at(&basis->energies[CHECK], index, odd), QUADRATURE_DOUBT * energy);
    *level = (struct listed_level){index, sphere_log_eigenvalue(basis->sphere, index),
                                   harmonics_count(basis->kernel.d, index), known ? sqrt(energy) : NAN};
    return !isnan(level->log_eigenvalue) && isfinite(level->multiplicity);
}

bool basis_level(const struct basis *basis, double index, struct listed_level *level) {
    if (basis->kind == BASIS_SPHERE)
        return level_on_sphere(basis, index, level);
    if (basis->kind == BASIS_FEATURES) {
        const struct mode mode = recipe_at(&basis->recipe, index + 1);
        *level = (struct listed_level){index + 1, log(mode.eigenvalue), mode.multiplicity, sqrt(mode.energy)};
        return (basis->recipe.eigenvalue || index < (double)basis->recipe.rows) && !isnan(mode.eigenvalue);
    }
    const struct gram_spectrum *sampled = &basis->sampled.versions[BEST];
    if (basis->kind == BASIS_NONE || index >= fmin((double)sampled->rank, sampled_reach(&basis->sampled, 0)))
        return false;
    const double rows = (double)sampled->rows;
    *level = (struct listed_level){index + 1, log(sampled->eigenvalues[(size_t)index] / rows), 1,
                                   sqrt(sampled->squares[(size_t)index] / rows)};
    return true;
}
