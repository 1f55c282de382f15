#include "solve/stage.h"

#include <math.h>

/* Multiple precision is given to a system up to this n order^2 bits^1.5: some minutes of a core, and BITS_MAX for
 * n = 1000. It bounds what is spent on one that is singular in a way that is not recognised. */
#define MULTI_WORK_MAX (1.001e9 * BITS_MAX * 64)

const struct solver *stage_solver(enum stage stage) { return solvers[stage < STAGE_FEATURES ? stage : STAGE_FEATURES]; }

int stage_bits(enum stage stage) {
    return stage < STAGE_PAIR ? BITS_DOUBLE : stage == STAGE_PAIR ? BITS_PAIR : BITS_MULTI << (stage - STAGE_MULTI);
}

struct cost stage_cost(enum stage stage, const struct system *system, const struct fit *fits, size_t count, int ranks) {
    struct subsystem part;
    subsystem_outline(&part, system, fits, count);
    part.system.bits = stage_bits(stage);
    return stage_solver(stage)->cost(&part.system, ranks);
}

double seconds_within(const struct system *system, struct cost cost) {
    return cost.addressable && cost.bytes <= system->bytes ? cost.seconds : INFINITY;
}

static enum reason obstacle_to(enum stage stage, const struct system *system, const struct fit *fit,
                               struct choice choice) {
    if (choice.forced && choice.forced != &solver_extended)
        return REASON_FORCED_SOLVER;
    if (stage >= STAGE_PAIR && system->kernel && system->kernel->formula)
        return REASON_FORMULA;
    const double n = (double)fit->n, order = is_primal(system, fit) ? system->features.count : n;
    const bool too_long = stage >= STAGE_MULTI && n * order * order * pow(stage_bits(stage), 1.5) > MULTI_WORK_MAX;
    return stage == STAGE_DONE || too_long ? REASON_PRECISION : REASON_NONE;
}

struct succession stage_after(enum stage stage, const struct system *system, const struct fit *fit,
                              struct choice choice, int ranks) {
    const enum stage direct = is_primal(system, fit) ? STAGE_FEATURES : STAGE_DENSE;
    const enum stage next = stage < STAGE_DENSE ? direct : stage == STAGE_DENSE ? STAGE_PAIR : stage + 1;
    const enum reason obstacle = obstacle_to(next, system, fit, choice);
    if (obstacle)
        return (struct succession){obstacle, .seconds = INFINITY};
    const double here = seconds_within(system, stage_cost(next, system, fit, 1, ranks));
    const double seconds = isfinite(here) ? here
                                          : seconds_within(system, stage_cost(next, system, fit, 1, choice.widest)) *
                                                choice.widest / ranks;
    const double iterative = stage == STAGE_RIDGE_PATH
                                 ? seconds_within(system, stage_cost(STAGE_ITERATIVE, system, fit, 1, ranks))
                                 : INFINITY;
    if (iterative < seconds)
        return (struct succession){REASON_NONE, STAGE_ITERATIVE, true, iterative};
    return (struct succession){isinf(seconds) ? REASON_MEMORY : REASON_NONE, next, isfinite(here), seconds};
}
