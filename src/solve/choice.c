#include "solve/choice.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "solve/allotment.h"

struct cost choice_cost(const struct system *system, struct choice choice, int ranks) {
    struct allotment allotment = allot(system, choice, ranks);
    const struct cost cost = allotment_cost(&allotment, true);
    allotment_clear(&allotment);
    return cost;
}

struct turn {
    struct allotment allotment;
    const struct group *group;
    struct client client;
    double *seconds; /* for each fit */
    double since;
    bool rounded; /* the stage is tried in single precision first */
};

static struct succession successor(const struct allotment *allotment, size_t index) {
    return stage_after(allotment->stages[index], allotment->system, &allotment->system->fits[index], allotment->choice,
                       allotment->ranks);
}

/* Returns the fit's next stage on this group. */
static enum stage settle(const struct turn *turn, struct solution solution) {
    const struct client *client = &turn->client;
    const size_t index = solution.fit->tag;
    solution.fit = &turn->allotment.system->fits[index];
    if (client->take(client->context, &solution, turn->seconds[index], REASON_NONE))
        return STAGE_DONE;
    if (turn->rounded)
        return STAGE_DENSE;
    const struct succession next = successor(&turn->allotment, index);
    if (next.obstacle)
        client->take(client->context, &solution, turn->seconds[index], next.obstacle);
    else if (!next.here)
        client->hand_back(client->context, solution.fit, next.stage);
    return next.obstacle || !next.here ? STAGE_DONE : next.stage;
}

/* The time since the last solutions is shared among these in proportion to n^3. */
static void take(void *context, const struct solution *solutions, size_t count) {
    struct turn *turn = context;
    const double now = clock_seconds(), seconds = (now - turn->since) * turn->group->size;
    double total = 0;
    for (size_t s = 0; s < count; s++)
        total += pow((double)solutions[s].fit->n, 3);
    for (size_t s = 0; s < count; s++) {
        const struct fit *fit = solutions[s].fit;
        turn->seconds[fit->tag] += seconds * pow((double)fit->n, 3) / total;
        turn->allotment.stages[fit->tag] = settle(turn, solutions[s]);
    }
    turn->since = now;
    turn->client.rest(turn->client.context);
}

static void run_stage(struct turn *turn, enum stage stage, bool may_round) {
    struct allotment *allotment = &turn->allotment;
    const size_t count = allotment_choose(allotment, stage);
    turn->rounded = false;
    if (count == 0)
        return;
    for (struct fit *fit = allotment->chosen; stage != STAGE_DENSE && fit < allotment->chosen + count; fit++)
        fit->rival = successor(allotment, fit->tag).seconds;
    struct subsystem part;
    subsystem_start(&part, allotment->system, allotment->chosen, count);
    part.system.bits = stage_bits(stage);
    part.system.may_round = may_round;
    turn->rounded = stage == STAGE_DENSE && dense_rounds(&part.system);
    stage_solver(stage)->solve(&part.system, turn->group, (struct receiver){take, turn, turn->client.watcher});
    subsystem_clear(&part);
    group_share(turn->group, allotment->stages, allotment->system->fit_count * sizeof *allotment->stages);
}

void choice_solve(const struct system *system, struct choice choice, const struct group *group, struct client client) {
    struct turn turn = {allot(system, choice, group->size),          group,           client,
                        allocate(system->fit_count, sizeof(double)), clock_seconds(), false};
    for (enum stage stage = 0; stage < STAGE_DONE; stage++) {
        run_stage(&turn, stage, system->may_round);
        if (turn.rounded)
            run_stage(&turn, stage, false);
    }
    free(turn.seconds);
    allotment_clear(&turn.allotment);
}
