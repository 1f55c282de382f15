#include "theory/sphere.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "spectrum/sequence.h"
#include "theory/harmonics.h"
#include "theory/meridian.h"

/* What the trace leaves of the listed masses is good enough for their rest, down to this share. */
static constexpr double BY_DIFFERENCE = 1e-2;

/* Where kappa is out of the range of doubles, levels whose eigenvalue is exp(LEARNT) times larger count as learnt. */
static constexpr double LEARNT = 40.0;
static constexpr double FULLY_LEARNT = 1e150;

struct sphere {
    struct kernel kernel;
    double trace, reach;
    struct series series;            /* the eigenvalues come from this if it has `far`, */
    struct profile masses[VERSIONS]; /* and otherwise from these */
    const struct profile *energies;
    struct spectrum spectra[VERSIONS];
    bool listed[VERSIONS];
};

struct sphere *sphere_new(const struct kernel *kernel, const struct profile energies[VERSIONS], double reach) {
    struct sphere *sphere = allocate(1, sizeof *sphere);
    *sphere = (struct sphere){*kernel, meridian_trace(kernel), reach, .energies = energies};
    if (kernel->type->series)
        kernel->type->series(kernel, &sphere->series);
    const bool known = sphere->trace > 0 && sphere->trace < FULLY_LEARNT &&
                       (sphere->series.far || meridian_masses(kernel, sphere->masses));
    if (!known && !kernel->type->series) {
        free(sphere);
        return nullptr;
    }
    if (!known) { /* its decay still is */
        sphere->series.far = nullptr;
        sphere->masses[BEST] = sphere->masses[CHECK] = (struct profile){kernel->d, .rest = NAN};
    }
    return sphere;
}

void sphere_free(struct sphere *sphere) {
    for (size_t version = 0; sphere && version < VERSIONS; version++)
        spectrum_clear(&sphere->spectra[version]);
    free(sphere);
}

bool sphere_in_doubt(const struct sphere *sphere) {
    const struct profile *energies = sphere->energies;
    bool doubt = !sphere->series.far || energies[BEST].rest > 0 || energies[CHECK].rest > 0;
    for (size_t l = 0; l < LEVELS_EXPANDED; l++)
        doubt = doubt || energies[BEST].values[l] != energies[CHECK].values[l];
    return doubt;
}

static bool is_odd(double level) { return fmod(level, 2) == 1; }

static double log_eigenvalue(const struct sphere *sphere, size_t version, double level, bool odd) {
    const double d = sphere->kernel.d;
    if (sphere->series.far)
        return harmonics_log_eigenvalue(&sphere->series, d, level, odd);
    return log(profile_at(&sphere->masses[version], level, odd)) - harmonics_log_count(d, level);
}

double sphere_log_eigenvalue(const struct sphere *sphere, double level) {
    const struct profile *masses = &sphere->masses[BEST];
    const bool known =
        sphere->series.far ||
        (level < (double)masses->count ? masses->values[(size_t)level] == sphere->masses[CHECK].values[(size_t)level]
                                       : masses->rest == 0);
    return known ? log_eigenvalue(sphere, BEST, level, is_odd(level)) : NAN;
}

/* Lists levels a block at a time: all in one sequence, or the even and the odd ones in turn. */
struct walk {
    const struct sphere *sphere;
    size_t version;
    struct sequence sequence;
    double stride, offset;
    double largest; /* eigenvalue of the latest block */
    bool failed;
};

static struct level level_at(void *context, double index) {
    struct walk *walk = context;
    const double d = walk->sphere->kernel.d, level = walk->stride * index + walk->offset;
    const bool odd = walk->stride == 2 ? walk->offset == 1 : is_odd(level);
    const double logarithm =
        log_eigenvalue(walk->sphere, walk->version, level, odd) - walk->sequence.spectrum->log_scale;
    const double eigenvalue = fmin(exp(logarithm), FULLY_LEARNT);
    walk->failed = walk->failed || isnan(logarithm);
    walk->largest = fmax(walk->largest, eigenvalue);
    return (struct level){eigenvalue, harmonics_count(d, level), exp(logarithm + harmonics_log_count(d, level)),
                          profile_at(&walk->sphere->energies[walk->version], level, odd)};
}

/* Returns the block's mass. */
static double add_block(struct walk *walk, double start, double end) {
    const size_t singly =
        larger(walk->sphere->energies[walk->version].count, walk->sphere->masses[walk->version].count);
    walk->sequence.singly_below = (double)singly / walk->stride;
    walk->sequence.mass = walk->largest = 0;
    for (int offset = 0; offset < (int)walk->stride; offset++) {
        walk->offset = offset;
        const double first = ceil((start - offset) / walk->stride);
        walk->failed |= !sequence_add(&walk->sequence, first, ceil((end - offset) / walk->stride) - first);
    }
    return walk->sequence.mass;
}

static double energy_from(const struct profile *profile, double level) {
    return profile_from(profile, level, false) + profile_from(profile, level, true);
}

/* A kernel known by quadrature, whose tail is not: either extreme that it could be. */
static double list_bracketed(struct walk *walk) {
    const struct profile *masses = &walk->sphere->masses[walk->version];
    const double count = (double)masses->count;
    struct spectrum *spectrum = walk->sequence.spectrum;
    add_block(walk, 0, count);
    if (masses->exponent == 0 || masses->rest == 0) {
        spectrum->rest += masses->rest;
        return count;
    }
    double eigenvalue = masses->rest / harmonics_count(masses->d, count), latest = 0;
    for (size_t l = masses->count > 2 ? masses->count - 2 : 0; l < masses->count; l++)
        latest = fmax(latest, masses->values[l] / harmonics_count(masses->d, (double)l));
    eigenvalue = latest > 0 ? fmin(eigenvalue, latest) : eigenvalue;
    spectrum_add(spectrum, (struct mode){eigenvalue, masses->rest / eigenvalue,
                                         energy_from(&walk->sphere->energies[walk->version], count)});
    return INFINITY;
}

/* The mass after a block, if the masses follow their final power from its start on. */
static double extrapolate(const struct sphere *sphere, double start, double end, double mass) {
    const double shift = (sphere->kernel.d - 3) / 2;
    return mass / expm1(sphere->series.cusp * log((end + shift) / (start + shift)));
}

/* Goes on until the eigenvalues no longer matter singly and the sum of the rest is known. Returns the next level. */
static double list_from(struct walk *walk, double first) {
    const struct sphere *sphere = walk->sphere;
    struct sequence *sequence = &walk->sequence;
    const double last = sphere->series.far ? fmax(sphere->series.last[0], sphere->series.last[1]) : INFINITY;
    double left = sphere->trace, last_guess = NAN, start = first, end = first + 2;
    for (int block = 0; !walk->failed && start <= last; block++) {
        const double mass = add_block(walk, start, end), guess = extrapolate(sphere, start, end, mass);
        left -= mass;
        const double doubt = fabs(mass + guess - last_guess);
        double rest = NAN;
        if (!sphere->series.far)
            rest = energy_from(&sphere->masses[walk->version], end);
        else if (first == 0 && left > BY_DIFFERENCE * sphere->trace)
            rest = left;
        else if (isinf(sphere->series.cusp) ? sequence_can_ignore(sequence, mass)
                                            : doubt <= fmax(1e-7 * (sequence->spectrum->rest + guess),
                                                            1e-8 * sequence->n * sequence->least_kappa))
            rest = isinf(sphere->series.cusp) ? 0 : guess;
        if (sequence_is_dust(sequence, walk->largest) && end <= last && !isnan(rest)) {
            sequence->spectrum->rest += rest;
            sequence->spectrum->cut_short = sequence->least_kappa == 0;
            return end;
        }
        walk->failed = walk->failed || block > 200;
        last_guess = guess;
        start = end;
        end += first > 0 && block < 16 ? 4 : end - first;
    }
    return start;
}

static void list(const struct sphere *sphere, size_t version, double first, double n, struct spectrum *spectrum) {
    const struct profile *energies = &sphere->energies[version], *masses = &sphere->masses[version];
    const bool split = !sphere->series.far || sphere->series.alternates || energies->rest > 0;
    struct walk walk = {sphere, version, {level_at, &walk, spectrum, .n = n}, .stride = split ? 2 : 1};
    const bool bracketed = !sphere->series.far && (masses->exponent == 0 || isinf(masses->exponent));
    const double end = bracketed ? list_bracketed(&walk) : list_from(&walk, first);
    spectrum->unlearnt += isinf(end) ? 0 : energy_from(energies, end);
    if (walk.failed)
        spectrum->rest = NAN;
    spectrum_sort(spectrum);
}

/* Of the levels before this one, without a parity that has no eigenvalues. */
static double modes_before(const struct sphere *sphere, double level) {
    double modes = 0;
    for (int back = 1; back <= 2; back++)
        modes += sphere->series.last[is_odd(level - back)] < 0 ? 0 : harmonics_up_to(sphere->kernel.d, level - back);
    return modes;
}

static double log_of_pair(const struct sphere *sphere, double level) {
    return fmax(log_eigenvalue(sphere, BEST, level, is_odd(level)),
                log_eigenvalue(sphere, BEST, level + 1, !is_odd(level)));
}

/* Without a ridge, only the levels around the n-th mode matter, and they are listed in a unit of their own. */
static struct learning learning_out_of_range(const struct sphere *sphere, size_t version, double n) {
    double level = 0, beyond = 2 * n + 2;
    while (beyond - level > 1) {
        const double middle = floor((level + beyond) / 2);
        *(modes_before(sphere, middle) <= n ? &level : &beyond) = middle;
    }
    struct spectrum spectrum = {.log_scale = log_of_pair(sphere, level)};
    double back = 2;
    while (back < level && log_of_pair(sphere, level - back + 1) < spectrum.log_scale + LEARNT)
        back = ceil(1.4 * back);
    const double first = fmax(0, level - back), learnt = modes_before(sphere, first);
    for (int odd = 0; odd < 2; odd++)
        if (sphere->series.last[odd] < 0)
            spectrum.unlearnt +=
                profile_from(&sphere->energies[version], 0, odd) - profile_from(&sphere->energies[version], first, odd);
    spectrum_add(&spectrum, (struct mode){FULLY_LEARNT, learnt, 0});
    list(sphere, version, first, n - learnt + 1, &spectrum);
    const struct learning learning = first > 0 ? learning_solve(&spectrum, n, 0) : learning_absent;
    spectrum_clear(&spectrum);
    return learning;
}

struct learning sphere_learning(struct sphere *sphere, size_t version, double n, double ridge) {
    struct spectrum *spectrum = &sphere->spectra[version];
    if (!sphere->listed[version])
        list(sphere, version, 0, sphere->reach, spectrum);
    sphere->listed[version] = true;
    const struct learning learning = learning_solve(spectrum, n, ridge);
    const bool smooth = sphere->series.far && isinf(sphere->series.cusp);
    return isnan(learning.log_kappa) && ridge == 0 && smooth && spectrum->cut_short
               ? learning_out_of_range(sphere, version, n)
               : learning;
}

struct decay decay_of_cusp(double cusp, double dimension) {
    if (isnan(cusp) || isinf(cusp))
        return (struct decay){isnan(cusp) ? DECAY_UNKNOWN : DECAY_FAST, .exponent = NAN};
    return (struct decay){cusp > 0 ? DECAY_POWER : DECAY_SLOW, .exponent = 1 + cusp / dimension};
}

struct decay sphere_decay(const struct sphere *sphere) {
    const struct profile *energies = &sphere->energies[BEST], *masses = &sphere->masses[CHECK];
    const bool known = sphere->kernel.type->series != nullptr;
    double last[2] = {sphere->series.last[0], sphere->series.last[1]};
    if (!known)
        meridian_last_levels(&sphere->kernel, last);
    struct decay decay =
        decay_of_cusp(known ? sphere->series.cusp : meridian_cusp(&sphere->kernel), sphere->kernel.d - 1);
    if (isfinite(last[0] + last[1]))
        decay = (struct decay){DECAY_FINITE, .exponent = NAN};
    decay.energy = energy_from(energies, 0);
    for (int odd = 0; odd < 2; odd++)
        if (isfinite(last[odd]))
            decay.outside += profile_from(energies, fmax(last[odd] + 1, 0), odd);
    for (size_t l = 0; !known && l < smaller(masses->count, energies->count); l++)
        decay.outside += masses->values[l] == 0 && (double)l <= last[l % 2] ? energies->values[l] : 0;
    return decay;
}
