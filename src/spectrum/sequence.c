/* A panel of 2^k levels is summed from the 17 that lie nearest to Chebyshev's points, with weights that are exact for
 * polynomials. Every other one of them gives a coarser sum, and the panel is halved until the two agree. Only whole
 * indices are used, so a formula may count on that. */
#include "spectrum/sequence.h"

#include <math.h>

#include "base/linalg.h"

static constexpr int NODES = 17;
static constexpr int SINGLY_LOG2 = 5;
static constexpr int RULES = 53;

/* The coarse sum may be off by this share. The fine one is then good to about its square. A sequence with many small
 * steps, as floor() makes, gets the looser bound once it has used up the first number of evaluations. */
static constexpr double SMOOTH = 1e-6;
static constexpr double STEPPED = 1e-4;
static constexpr double SMOOTH_EVALUATIONS = 3e5;
static constexpr double MOST_EVALUATIONS = 3e6;

/* Within a panel the eigenvalues differ by at most this factor, so that L is smooth there whatever kappa is. */
static constexpr double SPREAD = 55.0;

static constexpr double DUST = 1e-9;

struct rule {
    double offsets[NODES], fine[NODES], coarse[NODES]; /* as shares of the panel */
};

/* Of Gram's polynomials, which are orthogonal over the panel, all but the first sum to 0. */
static void find_weights(const double *offsets, double size, int step, double *weights) {
    const int count = (NODES - 1) / step + 1, one = 1;
    double matrix[NODES * NODES], sums[NODES] = {1};
    for (int node = 0, j = 0; node < NODES; node += step, j++) {
        const double x = 2 * offsets[node] - 1 + 1 / size;
        double before = 0, value = 1;
        for (int k = 0; k < count; k++) {
            matrix[k + j * count] = value;
            const double next = x * value - k * k * (1 - k * k / (size * size)) / (4 * k * k - 1) * before;
            before = value;
            value = next;
        }
    }
    int pivots[NODES], info = 0;
    dgesv_(&count, &one, matrix, &count, pivots, sums, &count, &info);
    for (int node = 0, j = 0; node < NODES; node += step, j++)
        weights[node] = sums[j];
}

static const struct rule *rule_for(int size_log2) {
    static struct rule rules[RULES];
    const int kept = size_log2 < RULES ? size_log2 : RULES - 1;
    struct rule *rule = &rules[kept];
    if (rule->fine[0] != 0)
        return rule;
    const double size = ldexp(1, kept);
    for (int i = 0; i < NODES; i++)
        rule->offsets[i] = round((size - 1) * pow(sin(M_PI / 2 * i / (NODES - 1)), 2)) / size;
    find_weights(rule->offsets, size, 1, rule->fine);
    find_weights(rule->offsets, size, 2, rule->coarse);
    return rule;
}

bool sequence_is_dust(const struct sequence *sequence, double eigenvalue) {
    return eigenvalue < fmax(EIGENVALUE_FLOOR, DUST * sequence->least_kappa);
}

bool sequence_can_ignore(const struct sequence *sequence, double mass) {
    return fabs(mass) <= fmax(EIGENVALUE_FLOOR, 1e-11 * sequence->least_kappa);
}

static void add_level(struct sequence *sequence, struct level level, double weight) {
    struct spectrum *spectrum = sequence->spectrum;
    sequence->mass += weight * level.mass;
    sequence->energy += weight * level.energy;
    spectrum->in_gaps += level.eigenvalue > EIGENVALUE_FLOOR ? sequence->on_zeros : 0;
    sequence->on_zeros = level.eigenvalue > 0 ? 0 : sequence->on_zeros + weight * level.energy;
    if (sequence_is_dust(sequence, level.eigenvalue)) {
        spectrum->rest += weight * level.mass;
        spectrum->unlearnt += weight * level.energy;
        return;
    }
    spectrum_add(spectrum, (struct mode){level.eigenvalue, weight * level.multiplicity, weight * level.energy});
    sequence->modes += weight * level.multiplicity;
    sequence->least = sequence->least > 0 ? fmin(sequence->least, level.eigenvalue) : level.eigenvalue;
    if (sequence->least_kappa == 0 && sequence->modes >= 2 * sequence->n)
        sequence->least_kappa = sequence->least;
}

static bool is_smooth(const struct sequence *sequence, const struct rule *rule, const struct level *levels,
                      double size) {
    double mass = 0, mass_error = 0, energy = 0, energy_error = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < NODES; i++) {
        mass += rule->fine[i] * levels[i].mass;
        energy += rule->fine[i] * levels[i].energy;
        mass_error += (rule->fine[i] - rule->coarse[i]) * levels[i].mass;
        energy_error += (rule->fine[i] - rule->coarse[i]) * levels[i].energy;
        least = fmin(least, levels[i].eigenvalue);
        most = fmax(most, levels[i].eigenvalue);
    }
    const double allowed = sequence->evaluations < SMOOTH_EVALUATIONS ? SMOOTH : STEPPED;
    const bool dust = sequence_is_dust(sequence, most);
    return (dust || most <= SPREAD * least) &&
           (fabs(mass_error) <= allowed * mass + EIGENVALUE_FLOOR || sequence_can_ignore(sequence, size * mass)) &&
           (fabs(energy_error) <= allowed * energy + EIGENVALUE_FLOOR ||
            (dust && size * energy <= 1e-12 * sequence->spectrum->unlearnt));
}

/* Adds 2^size_log2 levels, unless they need smaller panels. */
static bool add_panel(struct sequence *sequence, double first, int size_log2) {
    const double size = ldexp(1, size_log2);
    if (size_log2 <= SINGLY_LOG2) {
        for (int i = 0; i < (int)size; i++)
            add_level(sequence, sequence->at(sequence->context, first + i), 1);
        sequence->evaluations += size;
        return true;
    }
    if (first < sequence->singly_below)
        return false;
    const struct rule *rule = rule_for(size_log2);
    struct level levels[NODES];
    for (size_t i = 0; i < NODES; i++)
        levels[i] = sequence->at(sequence->context, first + rule->offsets[i] * size);
    sequence->evaluations += NODES;
    if (size > 0x1p-44 * first && !is_smooth(sequence, rule, levels, size))
        return false;
    for (size_t i = 0; i < NODES; i++)
        add_level(sequence, levels[i], rule->fine[i] * size);
    return true;
}

bool sequence_add(struct sequence *sequence, double first, double count) {
    double done = 0;
    for (int size_log2 = ilogb(fmax(count, 1)); done < count && sequence->evaluations < MOST_EVALUATIONS;) {
        if (ldexp(1, size_log2) > count - done || !add_panel(sequence, first + done, size_log2)) {
            size_log2--;
            continue;
        }
        done += ldexp(1, size_log2);
        while (fmod(done, ldexp(2, size_log2)) == 0)
            size_log2++;
    }
    return done >= count;
}
