#include "solve/choice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Iterations are harder to foresee than a factorisation, and less exact, so they must promise this ratio. */
#define WORTHWHILE 1.15

/* Below this n they never do. */
enum { ITERATED_N_MIN = 400 };

/* A factorisation serves the smaller n as well, which is worth about this share of it. */
#define NESTED_CREDIT 0.2

/* The order in which solvers run. Each may pass fits on to later ones. */
static const struct solver *const order[] = {&solver_ridge_path, &solver_iterative, &solver_dense};

/* Some of a system's fits, on as many points as they need, without labels. It points into itself. */
struct part {
    struct system system;
    struct sample train;
};

static void part_outline(struct part *part, const struct system *system, const struct fit *fits, size_t count) {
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

/* Infinite if the group cannot hold them. */
static double seconds_of(const struct solver *solver, const struct system *system, const struct fit *fits, size_t count,
                         int ranks) {
    const struct cost cost = cost_of(solver, system, fits, count, ranks);
    return cost.addressable && cost.bytes <= system->bytes ? cost.seconds : INFINITY;
}

struct allotment {
    const struct system *system;
    struct choice choice;
    int ranks;
    const struct solver **solvers; /* for each fit; NULL once it is done with */
    struct fit *chosen;            /* room for all the fits */
    struct receiver receiver;
};

/* The better solver for a fit by itself. One whose ridge is factored for a larger n comes almost free. */
static double allot_alone(struct allotment *allotment, size_t index) {
    const struct system *system = allotment->system;
    const struct fit *fit = &system->fits[index];
    allotment->solvers[index] = &solver_dense;
    if (index + 1 < system->fit_count && fit[1].ridge == fit->ridge && allotment->solvers[index + 1] == &solver_dense)
        return 0;
    const bool nested = index > 0 && fit[-1].ridge == fit->ridge;
    const double dense = seconds_of(&solver_dense, system, fit, 1, allotment->ranks) * (1 - nested * NESTED_CREDIT);
    const double iterative = WORTHWHILE * seconds_of(&solver_iterative, system, fit, 1, allotment->ranks);
    if (iterative < dense || (isinf(dense) && cost_of(&solver_iterative, system, fit, 1, allotment->ranks).bytes <
                                                  cost_of(&solver_dense, system, fit, 1, allotment->ranks).bytes))
        allotment->solvers[index] = &solver_iterative;
    return fmin(dense, iterative);
}

/* The fits of one n. A path costs what its smallest ridge does, so it takes the ridges from some threshold up. */
static void allot_level(struct allotment *allotment, size_t n) {
    const struct system *system = allotment->system;
    size_t *indices = allocate(system->fit_count, sizeof *indices), count = 0;
    double *before = allocate(system->fit_count + 1, sizeof *before); /* the seconds of the first so many, alone */
    for (size_t i = 0; i < system->fit_count; i++) {
        const double seconds = system->fits[i].n == n ? fmin(allot_alone(allotment, i), 1e100) : 0;
        if (seconds > 0) {
            allotment->chosen[count] = system->fits[i];
            indices[count++] = i;
            before[count] = before[count - 1] + seconds;
        }
    }
    size_t threshold = count;
    double best = before[count];
    for (size_t first = 0; first < count && before[first] < best; first += 1 + first / 4) {
        const double seconds =
            before[first] + WORTHWHILE * seconds_of(&solver_ridge_path, system, allotment->chosen + first,
                                                    count - first, allotment->ranks);
        if (seconds < best) {
            best = seconds;
            threshold = first;
        }
    }
    while (threshold < count)
        allotment->solvers[indices[threshold++]] = &solver_ridge_path;
    free(before);
    free(indices);
}

static struct allotment allot(const struct system *system, struct choice choice, int ranks) {
    struct allotment allotment = {system, choice, ranks, allocate(system->fit_count, sizeof(const struct solver *)),
                                  .chosen = allocate(system->fit_count, sizeof(struct fit))};
    for (size_t i = 0; i < system->fit_count; i++)
        allotment.solvers[i] = choice.forced ? choice.forced : &solver_dense;
    for (size_t n = system->train->count; !choice.forced && n >= ITERATED_N_MIN; n = largest_n_below(system, n))
        allot_level(&allotment, n);
    return allotment;
}

static void allotment_clear(struct allotment *allotment) {
    free(allotment->solvers);
    free(allotment->chosen);
}

/* Lists a solver's fits in allotment->chosen. Their tags become their indices in the system. */
static size_t choose(struct allotment *allotment, const struct solver *solver) {
    size_t count = 0;
    for (size_t i = 0; i < allotment->system->fit_count; i++)
        if (allotment->solvers[i] == solver) {
            allotment->chosen[count] = allotment->system->fits[i];
            allotment->chosen[count++].tag = i;
        }
    return count;
}

struct cost choice_cost(const struct system *system, struct choice choice, int ranks) {
    struct allotment allotment = allot(system, choice, ranks);
    struct cost total = {.addressable = true};
    for (size_t s = 0; s < COUNT_OF(order); s++) {
        const size_t count = choose(&allotment, order[s]);
        if (count == 0)
            continue;
        const struct cost cost = cost_of(order[s], system, allotment.chosen, count, ranks);
        total.seconds += cost.seconds;
        total.bytes = fmax(total.bytes, cost.bytes);
        total.addressable = total.addressable && cost.addressable;
    }
    for (size_t i = 0; i < system->fit_count; i++)
        if (system->fits[i].n == system->train->count)
            total.solver = allotment.solvers[i]->code;
    allotment_clear(&allotment);
    return total;
}

static struct solution as_asked(const struct allotment *allotment, const struct solution *solution) {
    struct solution asked = *solution;
    asked.fit = &allotment->system->fits[solution->fit->tag];
    return asked;
}

static void take(void *context, const struct solution *solutions, size_t count) {
    const struct allotment *allotment = context;
    struct solution *asked = allocate(count, sizeof *asked);
    for (size_t s = 0; s < count; s++)
        asked[s] = as_asked(allotment, &solutions[s]);
    allotment->receiver.take(allotment->receiver.context, asked, count);
    free(asked);
}

/* Who would get a fit after `solver`, or NULL, and the seconds that this group's ranks would spend on it. */
static const struct solver *successor(const struct allotment *allotment, const struct solver *solver,
                                      const struct fit *fit, double *seconds) {
    const struct system *system = allotment->system;
    const int ranks = allotment->ranks, widest = allotment->choice.widest;
    *seconds = INFINITY;
    if (allotment->choice.forced)
        return NULL;
    const double here = seconds_of(&solver_dense, system, fit, 1, ranks);
    const double dense = isinf(here) ? seconds_of(&solver_dense, system, fit, 1, widest) * widest / ranks : here;
    const double iterative =
        solver == &solver_ridge_path ? WORTHWHILE * seconds_of(&solver_iterative, system, fit, 1, ranks) : INFINITY;
    *seconds = fmin(dense, iterative);
    return isinf(*seconds) ? NULL : iterative < dense ? &solver_iterative : &solver_dense;
}

struct turn {
    struct allotment allotment; /* first, as `take` gets the same address */
    const struct group *group;
};

static void pass(void *context, const struct solution *failure) {
    struct turn *turn = context;
    struct allotment *allotment = &turn->allotment;
    const struct solver **solver = &allotment->solvers[failure->fit->tag];
    const struct solution asked = as_asked(allotment, failure);
    double seconds = 0;
    *solver = successor(allotment, *solver, asked.fit, &seconds);
    if (!*solver && turn->group->rank == 0)
        take(allotment, failure, 1);
    if (*solver == &solver_dense && isinf(seconds_of(*solver, allotment->system, asked.fit, 1, allotment->ranks))) {
        *solver = NULL;
        allotment->receiver.pass(allotment->receiver.context, &asked);
    }
}

static void run_solver(struct turn *turn, const struct solver *solver, size_t count) {
    const struct allotment *allotment = &turn->allotment;
    const struct system *system = allotment->system;
    for (size_t i = 0; solver != &solver_dense && i < count; i++)
        successor(allotment, solver, &allotment->chosen[i], &allotment->chosen[i].rival);
    struct part part;
    part_outline(&part, system, allotment->chosen, count);
    const size_t n = part.train.count;
    double *labels = n < system->train->count ? allocate_doubles(n * system->width, "labels") : NULL;
    for (size_t c = 0; labels && c < system->width; c++)
        memcpy(labels + c * n, system->labels + c * system->train->count, n * sizeof *labels);
    part.system.labels = labels ? labels : system->labels;
    solver->solve(&part.system, turn->group, (struct receiver){take, pass, turn, allotment->receiver.watcher});
    free(labels);
}

void choice_solve(const struct system *system, struct choice choice, const struct group *group,
                  struct receiver receiver) {
    struct turn turn = {allot(system, choice, group->size), group};
    turn.allotment.receiver = receiver;
    for (size_t s = 0; s < COUNT_OF(order); s++) {
        const size_t count = choose(&turn.allotment, order[s]);
        if (count > 0)
            run_solver(&turn, order[s], count);
    }
    allotment_clear(&turn.allotment);
}
