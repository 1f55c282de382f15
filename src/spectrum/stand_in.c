#include "spectrum/stand_in.h"

#include <math.h>

#include "spectrum/learning.h"

static constexpr double LEAST_KEPT = 64.0;
static constexpr double MOST_KEPT = 1e15;

/* A table's levels are taken by falling eigenvalue, and the target lies along the first feature of each. */
static void split_table(const struct recipe *recipe, double kept, struct spectrum *head, struct spectrum *tail) {
    struct spectrum whole = {0};
    recipe_tail(recipe, 0, INFINITY, &whole);
    spectrum_sort(&whole);
    for (const struct mode *mode = whole.modes; mode < whole.modes + whole.count; mode++) {
        const double taken = fmin(mode->multiplicity, kept);
        spectrum_add(head, (struct mode){mode->eigenvalue, taken, taken > 0 ? mode->energy : 0});
        spectrum_add(tail, (struct mode){mode->eigenvalue, mode->multiplicity - taken, taken > 0 ? 0 : mode->energy});
        kept -= taken;
    }
    tail->unlearnt += whole.unlearnt;
    spectrum_clear(&whole);
}

static void split(const struct recipe *recipe, double kept, double n, struct spectrum *head, struct spectrum *tail) {
    if (!recipe->eigenvalue) {
        split_table(recipe, kept, head, tail);
        return;
    }
    recipe_head(recipe, kept, n, head);
    recipe_tail(recipe, kept, n, tail);
}

static void match_moments(const struct spectrum *tail, struct stand_in *stand_in) {
    double unit = EIGENVALUE_FLOOR;
    for (size_t k = 0; k < tail->count; k++)
        unit = fmax(unit, tail->modes[k].eigenvalue);
    double sum = tail->rest / unit, squares = 0, energy = tail->unlearnt, weighted = 0;
    for (const struct mode *mode = tail->modes; mode < tail->modes + tail->count; mode++) {
        const double eigenvalue = mode->eigenvalue / unit;
        sum += mode->multiplicity * eigenvalue;
        squares += mode->multiplicity * eigenvalue * eigenvalue;
        energy += mode->energy;
        weighted += mode->energy * eigenvalue;
    }
    const double own = energy > 0 ? weighted / energy : 0;
    stand_in->target = (struct mode){own * unit, energy > 0, energy};
    sum -= own;
    const double count = sum > 1e-9 ? fmax(1, round(sum * sum / fmax(squares - own * own, 1e-30 * sum * sum))) : 0;
    stand_in->block = (struct mode){count > 0 ? sum / count * unit : 0, count, 0};
}

static struct learning solve_joined(const struct spectrum *head, const struct spectrum *tail, double n) {
    struct spectrum joined = {
        .rest = head->rest + tail->rest, .unlearnt = head->unlearnt + tail->unlearnt, .cut_short = tail->cut_short};
    for (size_t k = 0; k < head->count + tail->count; k++)
        spectrum_add(&joined, k < head->count ? head->modes[k] : tail->modes[k - head->count]);
    spectrum_sort(&joined);
    const struct learning learning = learning_solve(&joined, n, 0);
    spectrum_clear(&joined);
    return learning;
}

/* A ridge only makes the tail matter less. */
static bool is_faithful(const struct spectrum *head, const struct spectrum *tail, const struct stand_in *stand_in) {
    struct spectrum short_tail = {0};
    spectrum_add(&short_tail, stand_in->target);
    spectrum_add(&short_tail, stand_in->block);
    const struct learning wanted = solve_joined(head, tail, (double)stand_in->n),
                          got = solve_joined(head, &short_tail, (double)stand_in->n);
    spectrum_clear(&short_tail);
    return fabs(got.surplus - wanted.surplus) <= STAND_IN_ERROR * wanted.surplus &&
           fabs(got.bias2 - wanted.bias2) <= STAND_IN_ERROR * wanted.bias2;
}

/* Features past the last eigenvalue and coefficient would be columns of zeros. */
static size_t without_zeros(const struct recipe *recipe, const struct spectrum *head, double kept) {
    double count = 0;
    for (size_t k = 0; k < head->count; k++)
        count += head->modes[k].multiplicity;
    count = fmin(round(count), kept);
    if (!recipe->eigenvalue || kept - count > 1e7)
        return (size_t)(recipe->eigenvalue ? kept : count);
    size_t last = (size_t)kept;
    for (; last > (size_t)count; last--) {
        const struct mode mode = recipe_at(recipe, (double)last);
        if (mode.eigenvalue > 0 || mode.energy > 0)
            break;
    }
    return last;
}

struct stand_in stand_in_for(const struct recipe *recipe, size_t n) {
    struct stand_in stand_in = {.n = n};
    for (int step = 0;; step++) {
        const double kept = fmin(MOST_KEPT, round(fmax(LEAST_KEPT, 1.5 * (double)n) * pow(1.3, step)));
        struct spectrum head = {0}, tail = {0};
        split(recipe, kept, (double)n, &head, &tail);
        match_moments(&tail, &stand_in);
        const bool done = tail.count == 0 || kept == MOST_KEPT || is_faithful(&head, &tail, &stand_in);
        if (done)
            stand_in.kept = without_zeros(recipe, &head, kept);
        spectrum_clear(&head);
        spectrum_clear(&tail);
        if (done)
            return stand_in;
    }
}

void stand_in_list(const struct recipe *recipe, size_t kept, double *eigenvalues, double *energies) {
    for (size_t i = 0; recipe->eigenvalue && i < kept; i++) {
        const struct mode mode = recipe_at(recipe, (double)i + 1);
        eigenvalues[i] = fmax(mode.eigenvalue, 0); /* NaN, after an underflow, is 0 too */
        energies[i] = fmax(mode.energy, 0);
    }
    struct spectrum head = {0}, tail = {0};
    if (!recipe->eigenvalue)
        split_table(recipe, (double)kept, &head, &tail);
    for (size_t k = 0, i = 0; k < head.count; k++)
        for (size_t copy = 0; copy < (size_t)head.modes[k].multiplicity; copy++, i++) {
            eigenvalues[i] = head.modes[k].eigenvalue;
            energies[i] = copy == 0 ? head.modes[k].energy : 0;
        }
    spectrum_clear(&head);
    spectrum_clear(&tail);
}
