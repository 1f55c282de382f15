#include "solve/choice.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "solve/allotment.h"

struct cost choice_cost(const struct system *system, struct choice choice, int ranks) {
    struct allotment allotment = allot(system, choice, ranks);
    const struct cost cost = allotment_cost(&allotment);
    allotment_clear(&allotment);
    return cost;
}

struct turn {
    struct allotment allotment;
    const struct group *group;
    struct receiver receiver;
};

static struct solution as_asked(const struct allotment *allotment, const struct solution *solution) {
    struct solution asked = *solution;
    asked.fit = &allotment->system->fits[solution->fit->tag];
    return asked;
}

static void take(void *context, const struct solution *solutions, size_t count) {
    const struct turn *turn = context;
    struct solution *asked = allocate(count, sizeof *asked);
    for (size_t s = 0; s < count; s++)
        asked[s] = as_asked(&turn->allotment, &solutions[s]);
    turn->receiver.take(turn->receiver.context, asked, count);
    free(asked);
}

static void pass(void *context, const struct solution *failure) {
    struct turn *turn = context;
    struct allotment *allotment = &turn->allotment;
    const struct solver **solver = &allotment->solvers[failure->fit->tag];
    const struct solution asked = as_asked(allotment, failure);
    double seconds = 0;
    *solver = allotment_successor(allotment, *solver, asked.fit, &seconds);
    if (!*solver && turn->group->rank == 0)
        take(turn, failure, 1);
    if (*solver == &solver_dense && !allotment_holds_dense(allotment, asked.fit)) {
        *solver = NULL;
        turn->receiver.pass(turn->receiver.context, &asked);
    }
}

static void run_solver(struct turn *turn, const struct solver *solver, size_t count) {
    const struct allotment *allotment = &turn->allotment;
    const struct system *system = allotment->system;
    for (size_t i = 0; solver != &solver_dense && i < count; i++)
        allotment_successor(allotment, solver, &allotment->chosen[i], &allotment->chosen[i].rival);
    struct part part;
    part_outline(&part, system, allotment->chosen, count);
    const size_t n = part.train.count;
    double *labels = n < system->train->count ? allocate_doubles(n * system->width, "labels") : NULL;
    for (size_t c = 0; labels && c < system->width; c++)
        memcpy(labels + c * n, system->labels + c * system->train->count, n * sizeof *labels);
    part.system.labels = labels ? labels : system->labels;
    solver->solve(&part.system, turn->group, (struct receiver){take, pass, turn, turn->receiver.watcher});
    free(labels);
}

void choice_solve(const struct system *system, struct choice choice, const struct group *group,
                  struct receiver receiver) {
    struct turn turn = {allot(system, choice, group->size), group, receiver};
    for (const struct solver *const *solver = solvers; *solver; solver++) {
        const size_t count = allotment_choose(&turn.allotment, *solver);
        if (count > 0)
            run_solver(&turn, *solver, count);
    }
    allotment_clear(&turn.allotment);
}
