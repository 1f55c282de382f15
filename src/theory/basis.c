#include "theory/basis.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sums.h"
#include "theory/harmonics.h"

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

struct basis *basis_of_sample(const struct kernel *kernel, const struct data *data, double *values, size_t rows) {
    struct basis *basis = allocate(1, sizeof *basis);
    *basis = (struct basis){values && isnan(values[0]) ? BASIS_NONE : BASIS_SAMPLE, *kernel, data, .values = values};
    if (values)
        basis->sampled = sampled_from(values, rows);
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

void basis_learning(struct basis *basis, double n, double ridge, struct learning versions[VERSIONS]) {
    versions[BEST] = basis->kind == BASIS_SPHERE     ? sphere_learning(basis->sphere, BEST, n, ridge)
                     : basis->kind == BASIS_FEATURES ? learning_solve(&basis->spectrum, n, ridge)
                     : basis->kind == BASIS_SAMPLE   ? sampled_learning(&basis->sampled, n, ridge)
                                                     : learning_absent;
    const bool doubt = basis->kind == BASIS_SPHERE && sphere_in_doubt(basis->sphere);
    versions[CHECK] = doubt ? sphere_learning(basis->sphere, CHECK, n, ridge) : versions[BEST];
}

static bool is_near(double a, double b, double allowed) { return a == b || fabs(a - b) <= allowed; }

struct learning learning_agreed(const struct learning versions[VERSIONS], double noise) {
    const struct learning *best = &versions[BEST], *check = &versions[CHECK];
    const double excess = learning_excess(best, noise);
    return is_near(best->log_kappa, check->log_kappa, THEORY_DOUBT) &&
                   is_near(best->surplus, check->surplus, THEORY_DOUBT * best->surplus) &&
                   is_near(excess, learning_excess(check, noise), THEORY_DOUBT * excess)
               ? *best
               : learning_absent;
}

double basis_reach(const struct basis *basis, double ridge) {
    return basis->kind == BASIS_SAMPLE ? sampled_reach(&basis->sampled, ridge) : NAN;
}

/* A sample is too small to show the decay, but the kernel's smoothness gives it on a known manifold. A kernel without a
 * bias is homogeneous, and sees only directions. */
static struct decay decay_of_sample(const struct basis *basis) {
    const struct kernel *kernel = &basis->kernel;
    const struct sampled *sampled = &basis->sampled;
    const enum support support = basis->data->source->support;
    struct series series = {.last = {INFINITY, INFINITY}, .cusp = NAN};
    if (kernel->type->series)
        kernel->type->series(kernel, &series);
    const bool finite = isfinite(series.last[0] + series.last[1]);
    const bool universal =
        !finite && !isnan(series.cusp) && !(kernel->type->lift && kernel->type->lift(kernel).extra == 0);
    const double dimension = kernel->d - (support == SUPPORT_SPHERE);
    struct decay decay =
        decay_of_cusp(universal && support != SUPPORT_FILES && dimension > 0 ? series.cusp : NAN, dimension);
    if (finite || dimension == 0)
        decay.kind = DECAY_FINITE;
    if (support == SUPPORT_FILES || !basis->data->summary.has_signal)
        return decay; /* what is judged there leaves out the target */
    decay.energy = sampled->rows ? mean(sampled->squares, sampled->rows) : NAN;
    decay.outside = universal ? 0 : NAN;
    if (sampled->rank < sampled->rows) {
        const double outside = mean(sampled->squares + sampled->rank, sampled->rows - sampled->rank);
        decay.outside = outside > 1e-12 * decay.energy ? outside : 0;
    }
    return decay;
}

struct decay basis_decay(struct basis *basis) {
    if (!basis->has_decay)
        basis->decay = basis->kind == BASIS_SPHERE     ? sphere_decay(basis->sphere)
                       : basis->kind == BASIS_FEATURES ? recipe_decay(&basis->recipe)
                       : basis->kind == BASIS_SAMPLE   ? decay_of_sample(basis)
                                                       : (struct decay){DECAY_UNKNOWN, NAN, NAN, NAN};
    basis->has_decay = true;
    return basis->decay;
}

static bool level_on_sphere(const struct basis *basis, double index, struct listed_level *level) {
    const bool odd = fmod(index, 2) == 1;
    const double energy = profile_at(&basis->energies[BEST], index, odd);
    const bool known = is_near(energy, profile_at(&basis->energies[CHECK], index, odd), THEORY_DOUBT * energy);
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
    const struct sampled *sampled = &basis->sampled;
    if (basis->kind == BASIS_NONE || index >= fmin((double)sampled->rank, sampled_reach(sampled, 0)))
        return false;
    const double rows = (double)sampled->rows;
    *level = (struct listed_level){index + 1, log(sampled->eigenvalues[(size_t)index] / rows), 1,
                                   sqrt(sampled->squares[(size_t)index] / rows)};
    return true;
}
