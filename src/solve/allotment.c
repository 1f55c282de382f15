#include "solve/allotment.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Below this n no iteration is quicker than a factorisation. */
static constexpr int ITERATED_N_MIN = 400;

/* What the fits of one ridge cost up to some n. */
struct tally {
    double spent;  /* as they are allotted */
    double riding; /* if a larger n's factorisation serves them */
};

struct entry {
    size_t n, index;
    double seconds; /* that it adds */
};

static struct tally tally_before(const struct system *system, const struct tally *tallies, size_t index) {
    return index > 0 && system->fits[index - 1].ridge == system->fits[index].ridge ? tallies[index - 1]
                                                                                   : (struct tally){0};
}

/* The better solver for a fit by itself. If that is dense, it also saves what the smaller n of its ridge cost. */
static void allot_alone(struct allotment *allotment, struct tally *tallies, struct entry *entry) {
    const struct system *system = allotment->system;
    const int ranks = allotment->ranks;
    const struct fit twice[] = {system->fits[entry->index], system->fits[entry->index]};
    const struct cost dense = stage_cost(STAGE_DENSE, system, twice, 1, ranks),
                      iterative = stage_cost(STAGE_ITERATIVE, system, twice, 1, ranks);
    const struct tally before = tally_before(system, tallies, entry->index);
    const double factored = seconds_within(system, dense) + before.riding - before.spent,
                 iterated = seconds_within(system, iterative);
    if (iterated < factored || (isinf(factored) && iterative.bytes < dense.bytes))
        allotment->stages[entry->index] = STAGE_ITERATIVE;
    entry->seconds = fmin(fmin(factored, iterated), 1e100);
    tallies[entry->index].riding =
        before.riding + stage_cost(STAGE_DENSE, system, twice, 2, ranks).seconds - dense.seconds;
}

/* The fits of one n. A path costs what its smallest ridge does, so it takes the ridges from some threshold up. */
static void allot_level(struct allotment *allotment, struct tally *tallies, struct entry *entries, size_t count) {
    const struct system *system = allotment->system;
    double best = 0, alone = 0, path = 0;
    for (size_t i = 0; i < count; i++) {
        allot_alone(allotment, tallies, &entries[i]);
        allotment->chosen[i] = system->fits[entries[i].index];
        best += entries[i].seconds;
    }
    size_t threshold = count;
    for (size_t first = 0, summed = 0; first < count && alone < best; first += 1 + first / 4) {
        while (summed < first)
            alone += entries[summed++].seconds;
        const double seconds = seconds_within(
            system, stage_cost(STAGE_RIDGE_PATH, system, allotment->chosen + first, count - first, allotment->ranks));
        if (alone + seconds < best) {
            best = alone + seconds;
            path = seconds / (double)(count - first);
            threshold = first;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const size_t index = entries[i].index;
        tallies[index].spent = tally_before(system, tallies, index).spent + (i < threshold ? entries[i].seconds : path);
        if (i >= threshold)
            allotment->stages[index] = STAGE_RIDGE_PATH;
    }
}

static int compare_entries(const void *a, const void *b) {
    const struct entry *first = a, *second = b;
    return first->n != second->n ? COMPARE(first->n, second->n) : COMPARE(first->index, second->index);
}

/* From the smallest n up, among those that are dense so far. */
static void allot_by_cost(struct allotment *allotment) {
    const struct system *system = allotment->system;
    struct entry *entries = allocate(system->fit_count, sizeof *entries);
    struct tally *tallies = allocate(system->fit_count, sizeof *tallies);
    size_t count = 0;
    for (size_t i = 0; i < system->fit_count; i++)
        if (system->fits[i].n >= ITERATED_N_MIN && allotment->stages[i] == STAGE_DENSE)
            entries[count++] = (struct entry){system->fits[i].n, i, 0};
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].n == entries[first].n)
            end++;
        allot_level(allotment, tallies, entries + first, end - first);
    }
    for (size_t i = system->fit_count - 1; i > 0; i--)
        if (allotment->stages[i] == STAGE_DENSE && allotment->stages[i - 1] < STAGE_DENSE &&
            system->fits[i - 1].ridge == system->fits[i].ridge)
            allotment->stages[i - 1] = STAGE_DENSE;
    free(tallies);
    free(entries);
}

void allotment_clear(struct allotment *allotment) {
    free(allotment->stages);
    free(allotment->chosen);
}

size_t allotment_choose(struct allotment *allotment, enum stage stage) {
    size_t count = 0;
    for (size_t i = 0; i < allotment->system->fit_count; i++)
        if (allotment->stages[i] == stage) {
            allotment->chosen[count] = allotment->system->fits[i];
            allotment->chosen[count++].tag = i;
        }
    return count;
}

/* Returns whether all the chosen fits move. */
static bool move_on(struct allotment *allotment, enum stage stage, size_t count) {
    bool all = true;
    for (const struct fit *fit = allotment->chosen; fit < allotment->chosen + count; fit++) {
        if (fit->foreseen_bits > stage_bits(stage)) {
            const struct succession next =
                stage_after(stage, allotment->system, fit, allotment->choice, allotment->ranks);
            allotment->stages[fit->tag] = next.obstacle ? stage : next.stage;
        }
        all = all && allotment->stages[fit->tag] != stage;
    }
    return all;
}

struct cost allotment_cost(struct allotment *allotment, bool foresee) {
    const struct system *system = allotment->system;
    struct cost total = {.addressable = true, .until_saved = INFINITY};
    for (enum stage stage = 0; stage < STAGE_DONE; stage++) {
        const size_t count = allotment_choose(allotment, stage);
        if (count == 0)
            continue;
        const struct cost cost = stage_cost(stage, system, allotment->chosen, count, allotment->ranks);
        total.bytes = fmax(total.bytes, cost.bytes);
        total.addressable = total.addressable && cost.addressable;
        for (size_t i = 0; i < count; i++)
            total.solver = allotment->chosen[i].n == system->train->count ? cost.solver : total.solver;
        if (!foresee || !move_on(allotment, stage, count))
            total.until_saved = fmin(total.until_saved, total.seconds + cost.until_saved);
        total.seconds += cost.seconds;
    }
    return total;
}

/* Without a ridge, a kernel's matrix would be singular where its features' is not. */
static bool takes_features(const struct allotment *allotment, const struct fit *fit) {
    const struct system *system = allotment->system;
    if (!system->kernel || !is_primal(system, fit))
        return !system->kernel;
    return fit->ridge == 0 || allotment->choice.forced ||
           seconds_within(system, stage_cost(STAGE_FEATURES, system, fit, 1, allotment->ranks)) <
               2 * stage_cost(STAGE_ITERATIVE, system, fit, 1, allotment->ranks).seconds;
}

static void allot_directly(struct allotment *allotment) {
    const struct choice choice = allotment->choice;
    const enum stage stage = choice.reached                        ? choice.reached
                             : choice.forced == &solver_ridge_path ? STAGE_RIDGE_PATH
                             : choice.forced == &solver_iterative  ? STAGE_ITERATIVE
                             : choice.forced == &solver_extended   ? STAGE_PAIR
                                                                   : STAGE_DENSE;
    for (size_t i = 0; i < allotment->system->fit_count; i++)
        allotment->stages[i] =
            stage == STAGE_DENSE && takes_features(allotment, &allotment->system->fits[i]) ? STAGE_FEATURES : stage;
}

struct allotment allot(const struct system *system, struct choice choice, int ranks) {
    struct allotment allotment = {system, choice, ranks, allocate(system->fit_count, sizeof(enum stage)),
                                  .chosen = allocate(system->fit_count, sizeof(struct fit))};
    allot_directly(&allotment);
    if (choice.forced || choice.reached || system->train->count < ITERATED_N_MIN)
        return allotment;
    /* Ridges that are all factored share their kernel values, which no single fit shows. */
    const double direct = seconds_within(system, allotment_cost(&allotment, false));
    allot_by_cost(&allotment);
    if (direct < allotment_cost(&allotment, false).seconds)
        allot_directly(&allotment);
    return allotment;
}
