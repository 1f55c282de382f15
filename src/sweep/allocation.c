#include "sweep/allocation.h"

#include <math.h>

/* For starting up, and for the margin that the batch script leaves. */
static constexpr double SPARE_SECONDS = 300.0;
static constexpr double TIME_STEP = 300.0;

/* Solvers size their stores by the memory that they find, so a plan keeps its speed only with some to spare. */
static constexpr double MEMORY_MARGIN = 2.0;
#define MEMORY_STEP 0x1p30

/* Twice the nodes must be this many times as fast. */
static constexpr double DOUBLING_GAIN = 1.4;

static int nodes_of(const struct plan *plan) { return plan->machine.ranks / plan->machine.ranks_per_node; }

static double seconds_to_ask(const struct plan *plan) {
    return TIME_STEP * ceil((ESTIMATE_MARGIN * plan->seconds + SPARE_SECONDS) / TIME_STEP);
}

static bool ends_in_time(const struct plan *plan) { return ESTIMATE_MARGIN * plan->seconds <= plan->machine.seconds; }

struct search {
    const struct job *job;
    struct machine machine;
    int group_size;
    struct error *error;
};

static struct plan *plan_on(struct search search, int nodes) {
    search.machine.ranks = nodes * search.machine.ranks_per_node;
    return plan_new(search.job, nullptr, &search.machine, search.group_size, search.error);
}

/* Doubles the nodes until that is enough, and then bisects. */
static struct plan *plan_on_fewest(struct search search) {
    const int most = RANKS_MAX / search.machine.ranks_per_node;
    struct plan *best = plan_on(search, 1);
    struct error unused;
    search.error = &unused;
    int nodes = 1;
    for (; !(best && ends_in_time(best)) && 2 * nodes <= most; nodes *= 2) {
        struct plan *wider = plan_on(search, 2 * nodes);
        if (best && (!wider || DOUBLING_GAIN * wider->seconds > best->seconds)) {
            plan_free(wider);
            break;
        }
        plan_free(best);
        best = wider;
    }
    for (int few = nodes / 2; best && few + 1 < nodes_of(best);) {
        const int middle = (few + nodes_of(best)) / 2;
        struct plan *plan = plan_on(search, middle);
        const bool enough = plan && (ends_in_time(plan) || plan->seconds <= best->seconds);
        plan_free(enough ? best : plan);
        best = enough ? plan : best;
        few = enough ? few : middle;
    }
    return best;
}

static double bytes_to_ask(const struct plan *plan) {
    double bytes = 0;
    for (size_t i = 0; i < plan->count; i++)
        bytes = fmax(bytes, machine_rank_bytes(&plan->batches[i].cost));
    return MEMORY_STEP * ceil(MEMORY_MARGIN * machine_node_bytes(&plan->machine, bytes) / MEMORY_STEP);
}

struct plan *allocation_plan(const struct job *job, struct machine most, int group_size, struct error *error) {
    struct search search = {job, most, group_size, error};
    struct plan *plan = most.ranks ? plan_on(search, most.ranks / most.ranks_per_node) : plan_on_fewest(search);
    if (!plan)
        return nullptr;
    search.machine.node_bytes = fmin(most.node_bytes, bytes_to_ask(plan));
    struct plan *lean = plan_on(search, nodes_of(plan));
    plan_free(lean ? plan : nullptr);
    plan = lean ? lean : plan;
    plan->machine.seconds = fmin(most.seconds, seconds_to_ask(plan));
    return plan;
}
