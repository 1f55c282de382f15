/* A formula is summed an octave of i at a time, for as long as doubles can hold i, and extrapolated from there. */
#include "spectrum/recipe.h"

#include <math.h>

#include "spectrum/sequence.h"

/* A formula may change its form at any i, so none counts as finished before the first of these octaves. */
static constexpr int LEAST_OCTAVES = 100;
static constexpr int MOST_OCTAVES = 900;

/* Levels that are never skipped, so that a spike or a target at one i is seen. */
static constexpr double SINGLY = 4096.0;

/* A formula without steps cannot end. If it gives 0 right after a value below this, it or a part of it has left the
 * range of doubles; after a larger one, it has lost its digits. */
static constexpr double VANISHING = 1e-100;

struct walk {
    const struct recipe *recipe;
    struct flaw flaw;
    double last[2]; /* the latest eigenvalue and energy above 0 */
};

struct mode recipe_at(const struct recipe *recipe, double i) {
    struct mode mode = i <= (double)recipe->rows ? recipe->table[(size_t)i - 1] : (struct mode){.multiplicity = 1};
    if (recipe->eigenvalue)
        mode.eigenvalue = formula_evaluate(recipe->eigenvalue, &i, nullptr);
    if (recipe->coefficient)
        mode.energy = pow(formula_evaluate(recipe->coefficient, &i, nullptr), 2);
    return mode;
}

/* Far out, parts of a formula overflow, and 0 times infinity is NaN. */
static double checked(struct walk *walk, bool coefficient, double i, double value) {
    if (value > 0 && isfinite(value))
        return walk->last[coefficient] = value;
    const bool vanished = isnan(value) && walk->last[coefficient] > 0 && walk->last[coefficient] < VANISHING;
    if (value != 0 && !vanished && walk->flaw.kind == FLAW_NONE)
        walk->flaw = (struct flaw){FLAW_VALUE, coefficient, i, value};
    return 0;
}

static struct level level_at(void *context, double index) {
    struct walk *walk = context;
    const struct mode mode = recipe_at(walk->recipe, index + 1);
    const double eigenvalue = checked(walk, false, index + 1, mode.eigenvalue);
    return (struct level){eigenvalue, mode.multiplicity, eigenvalue * mode.multiplicity,
                          checked(walk, true, index + 1, mode.energy)};
}

/* A sum, by octaves. If they go like (k + c)^-b, of which a geometric series is the limit, then 1 / (1 - ratio) rises
 * by 1 / b from one to the next, and that gives what remains. */
struct octaves {
    double sums[MOST_OCTAVES + 1];
};

static double gap_at(const struct octaves *octaves, int k) {
    return octaves->sums[k - 1] / (octaves->sums[k - 1] - octaves->sums[k]);
}

static double remainder_of(const struct octaves *octaves, int k) {
    constexpr int SPAN = 32;
    if (octaves->sums[k] < EIGENVALUE_FLOOR)
        return 0;
    const double gap = gap_at(octaves, k), rise = (gap - gap_at(octaves, k - SPAN)) / SPAN;
    return gap >= 1 && gap < 1e7 && rise < 0.99 ? octaves->sums[k] * (gap / (1 - rise) - 1) : INFINITY;
}

static struct sequence sequence_of(struct walk *walk, double n, struct spectrum *spectrum) {
    return (struct sequence){level_at, walk, spectrum, n, .singly_below = fmax(SINGLY, (double)walk->recipe->rows)};
}

void recipe_head(const struct recipe *recipe, double last, double n, struct spectrum *spectrum) {
    struct walk walk = {.recipe = recipe};
    struct sequence sequence = sequence_of(&walk, n, spectrum);
    sequence_add(&sequence, 0, last);
}

struct flaw recipe_tail(const struct recipe *recipe, double last, double n, struct spectrum *spectrum) {
    struct walk walk = {.recipe = recipe};
    struct sequence sequence = sequence_of(&walk, recipe->eigenvalue ? n : INFINITY, spectrum);
    struct octaves masses = {{0}}, energies = {{0}};
    double mass = 0, energy = 0;
    for (int k = 0; k <= MOST_OCTAVES && walk.flaw.kind == FLAW_NONE; k++) {
        const double end = ldexp(1, k), start = fmax(last, k ? end / 2 : 0);
        sequence.mass = sequence.energy = 0;
        if (start < end && !sequence_add(&sequence, start, end - start))
            return (struct flaw){FLAW_IRREGULAR, .i = start};
        masses.sums[k] = sequence.mass;
        energies.sums[k] = sequence.energy;
        if (k < LEAST_OCTAVES)
            continue;
        mass = remainder_of(&masses, k);
        energy = remainder_of(&energies, k);
        if (mass <= 1e-12 * spectrum->rest && energy <= 1e-12 * spectrum->unlearnt)
            break;
    }
    spectrum->rest += mass;
    spectrum->unlearnt += energy;
    const bool endless = recipe->eigenvalue && !formula_has_steps(recipe->eigenvalue);
    spectrum->cut_short = sequence.least_kappa == 0 && (endless || spectrum->rest > 0);
    if (walk.flaw.kind == FLAW_NONE && endless && walk.last[0] > VANISHING && masses.sums[LEAST_OCTAVES] == 0)
        return (struct flaw){FLAW_CANCELS, .value = walk.last[0]};
    if (walk.flaw.kind == FLAW_NONE && !isfinite(spectrum->rest + spectrum->unlearnt))
        return (struct flaw){FLAW_DIVERGES, .in_coefficient = isfinite(spectrum->rest)};
    return walk.flaw;
}

static double eigenvalue_at(const struct recipe *recipe, int octave) {
    return recipe_at(recipe, ldexp(1, octave)).eigenvalue;
}

/* Over the `span` octaves up to this one. */
static double exponent_over(const struct recipe *recipe, int octave, int span) {
    return (log2(eigenvalue_at(recipe, octave - span)) - log2(eigenvalue_at(recipe, octave))) / span;
}

/* Whether the formula drops to 0 after this octave from well above underflow. */
static bool ends_after(const struct recipe *recipe, int octave) {
    double inside = octave < 0 ? 0 : ldexp(1, octave), outside = ldexp(2, octave);
    for (int i = 0; i < 60 && outside - inside > 1; i++) {
        const double middle = floor((inside + outside) / 2);
        *(recipe_at(recipe, middle).eigenvalue > 0 ? &inside : &outside) = middle;
    }
    return inside == 0 ||
           (formula_has_steps(recipe->eigenvalue) && recipe_at(recipe, inside).eigenvalue > EIGENVALUE_FLOOR);
}

/* A factor log(i)^b adds b / log(i) to the local exponent, which two octaves far apart let us take out again. */
static void classify(const struct recipe *recipe, struct decay *decay) {
    int octave = MOST_OCTAVES;
    while (octave >= 0 && !(eigenvalue_at(recipe, octave) > EIGENVALUE_FLOOR))
        octave--;
    if (octave < MOST_OCTAVES && ends_after(recipe, octave)) {
        decay->kind = DECAY_FINITE;
        return;
    }
    const int step = octave / 3;
    if (step == 0)
        return;
    double local[3], broad[3];
    for (int k = 0; k < 3; k++) {
        local[k] = exponent_over(recipe, octave - k * step, 1);
        broad[k] = exponent_over(recipe, octave - k * step, step);
    }
    const double x = octave - 0.5, limit = local[0] + (local[0] - local[1]) * (x - step) / step,
                 check = local[1] + (local[1] - local[2]) * (x - 2 * step) / step;
    const bool even = fabs(broad[0] - (local[0] + local[1]) / 2) < 1e-3; /* a staircase is not */
    if (broad[0] > 1.15 * broad[1] && broad[1] > 1.15 * broad[2]) {
        decay->kind = DECAY_FAST;
    } else if (even && fabs(limit - check) < 1e-4) {
        decay->logarithmic = fabs(local[0] - local[1]) > 1e-9;
        const double digits = decay->logarithmic ? 1e4 : 1e9;
        decay->exponent = round(limit * digits) / digits;
        decay->kind = decay->exponent > 1 ? DECAY_POWER : DECAY_SLOW;
    }
}

struct decay recipe_decay(const struct recipe *recipe) {
    struct decay decay = {recipe->eigenvalue ? DECAY_UNKNOWN : DECAY_FINITE, .exponent = NAN};
    if (recipe->eigenvalue)
        classify(recipe, &decay);
    struct spectrum spectrum = {0};
    recipe_tail(recipe, 0, decay.kind == DECAY_FINITE ? INFINITY : 1, &spectrum);
    decay.energy = spectrum.unlearnt;
    for (size_t k = 0; k < spectrum.count; k++)
        decay.energy += spectrum.modes[k].energy;
    decay.outside = decay.kind == DECAY_FINITE ? spectrum.unlearnt : spectrum.in_gaps;
    spectrum_clear(&spectrum);
    return decay;
}
