#include "solve/allotment.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Below this n no iteration is quicker than a factorisation. */
enum { ITERATED_N_MIN = 400 };

void part_outline(struct part *part, const struct system *system, const struct fit *fits, size_t count) {
    *part = (struct part){*system, *system->train};
    part->system.train = &part->train;
    part->system.fits = fits;
    part->system.fit_count = count;
    part->train.count = 0;
    for (size_t i = 0; i < count; i++)
        part->train.count = larger(part->train.count, fits[i].n);
}

static struct cost cost_of(const struct solver *solver, const struct system *system, const struct fit *fits,
                           size_t count, int ranks) {
    struct part part;
    part_outline(&part, system, fits, count);
    return solver->cost(&part.system, ranks);
}

/* Infinite if the group cannot bear it. */
static double seconds_within(const struct system *system, struct cost cost) {
    return cost.addressable && cost.bytes <= system->bytes ? cost.seconds : INFINITY;
}

static double seconds_of(const struct solver *solver, const struct system *system, const struct fit *fits, size_t count,
                         int ranks) {
    return seconds_within(system, cost_of(solver, system, fits, count, ranks));
}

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
    const struct cost dense = cost_of(&solver_dense, system, twice, 1, ranks),
                      iterative = cost_of(&solver_iterative, system, twice, 1, ranks);
    const struct tally before = tally_before(system, tallies, entry->index);
    const double factored = seconds_within(system, dense) + before.riding - before.spent,
                 iterated = seconds_within(system, iterative);
    if (iterated < factored || (isinf(factored) && iterative.bytes < dense.bytes))
        allotment->solvers[entry->index] = &solver_iterative;
    entry->seconds = fmin(fmin(factored, iterated), 1e100);
    tallies[entry->index].riding =
        before.riding + cost_of(&solver_dense, system, twice, 2, ranks).seconds - dense.seconds;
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
        const double seconds =
            seconds_of(&solver_ridge_path, system, allotment->chosen + first, count - first, allotment->ranks);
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
            allotment->solvers[index] = &solver_ridge_path;
    }
}

static int compare_entries(const void *a, const void *b) {
    const struct entry *first = a, *second = b;
    return first->n != second->n ? COMPARE(first->n, second->n) : COMPARE(first->index, second->index);
}

/* From the smallest n up, starting from all dense. */
static void allot_by_cost(struct allotment *allotment) {
    const struct system *system = allotment->system;
    struct entry *entries = allocate(system->fit_count, sizeof *entries);
    struct tally *tallies = allocate(system->fit_count, sizeof *tallies);
    size_t count = 0;
    for (size_t i = 0; i < system->fit_count; i++)
        if (system->fits[i].n >= ITERATED_N_MIN)
            entries[count++] = (struct entry){system->fits[i].n, i, 0};
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].n == entries[first].n)
            end++;
        allot_level(allotment, tallies, entries + first, end - first);
    }
    for (size_t i = system->fit_count - 1; i > 0; i--)
        if (allotment->solvers[i] == &solver_dense && system->fits[i - 1].ridge == system->fits[i].ridge)
            allotment->solvers[i - 1] = &solver_dense;
    free(tallies);
    free(entries);
}

void allotment_clear(struct allotment *allotment) {
    free(allotment->solvers);
    free(allotment->chosen);
}

size_t allotment_choose(struct allotment *allotment, const struct solver *solver) {
    size_t count = 0;
    for (size_t i = 0; i < allotment->system->fit_count; i++)
        if (allotment->solvers[i] == solver) {
            allotment->chosen[count] = allotment->system->fits[i];
            allotment->chosen[count++].tag = i;
        }
    return count;
}

struct cost allotment_cost(struct allotment *allotment) {
    const struct system *system = allotment->system;
    struct cost total = {.addressable = true};
    for (const struct solver *const *solver = solvers; *solver; solver++) {
        const size_t count = allotment_choose(allotment, *solver);
        if (count == 0)
            continue;
        const struct cost cost = cost_of(*solver, system, allotment->chosen, count, allotment->ranks);
        total.seconds += cost.seconds;
        total.bytes = fmax(total.bytes, cost.bytes);
        total.addressable = total.addressable && cost.addressable;
    }
    for (size_t i = 0; i < system->fit_count; i++)
        if (system->fits[i].n == system->train->count)
            total.solver = allotment->solvers[i]->code;
    return total;
}

static void allot_all(struct allotment *allotment, const struct solver *solver) {
    for (size_t i = 0; i < allotment->system->fit_count; i++)
        allotment->solvers[i] = solver;
}

struct allotment allot(const struct system *system, struct choice choice, int ranks) {
    struct allotment allotment = {system, choice, ranks, allocate(system->fit_count, sizeof(const struct solver *)),
                                  .chosen = allocate(system->fit_count, sizeof(struct fit))};
    allot_all(&allotment, choice.forced ? choice.forced : &solver_dense);
    if (choice.forced || system->train->count < ITERATED_N_MIN)
        return allotment;
    allot_by_cost(&allotment);
    /* Ridges that are all factored share their kernel values, which no single fit shows. */
    if (seconds_within(system, solver_dense.cost(system, ranks)) < allotment_cost(&allotment).seconds)
        allot_all(&allotment, &solver_dense);
    return allotment;
}

const struct solver *allotment_successor(const struct allotment *allotment, const struct solver *solver,
                                         const struct fit *fit, double *seconds) {
    const struct system *system = allotment->system;
    const int ranks = allotment->ranks, widest = allotment->choice.widest;
    *seconds = INFINITY;
    if (allotment->choice.forced)
        return NULL;
    const double here = seconds_of(&solver_dense, system, fit, 1, ranks);
    const double dense = isinf(here) ? seconds_of(&solver_dense, system, fit, 1, widest) * widest / ranks : here;
    const double iterative =
        solver == &solver_ridge_path ? seconds_of(&solver_iterative, system, fit, 1, ranks) : INFINITY;
    *seconds = fmin(dense, iterative);
    return isinf(*seconds) ? NULL : iterative < dense ? &solver_iterative : &solver_dense;
}

bool allotment_holds_dense(const struct allotment *allotment, const struct fit *fit) {
    return isfinite(seconds_of(&solver_dense, allotment->system, fit, 1, allotment->ranks));
}
