/* The partition of a job's missing records into batches of tasks, each with the size of its group. */
#ifndef TEMPERED_SWEEP_PLAN_H
#define TEMPERED_SWEEP_PLAN_H

#include "store/ledger.h"
#include "sweep/machine.h"

/** A run may take so many times its estimate. */
static constexpr double ESTIMATE_MARGIN = 2.0;

/** Less work than this is done before mpirun could have started more ranks. */
static constexpr double WORTH_LAUNCHING_SECONDS = 0.3;

/** Trials of one task that a group takes at once. */
struct batch {
    struct task task;
    int ranks;
    struct cost cost; /**< of one trial on that many ranks */
    double seconds;   /**< of all its trials */
};

struct plan {
    struct machine machine;
    size_t count, capacity;
    struct batch *batches; /**< widest first, then longest first */
    size_t tasks;          /**< the batches' trials */
    double seconds;        /**< until the last batch ends */
    double batch_seconds;  /**< up to which short tasks go out together */
    size_t list_count, list_capacity;
    void **lists; /**< owns the tasks' arrays */
};

/** `done` may be nullptr for a new file. `group_size` 0 lets the cost model choose. nullptr if a task cannot fit. */
struct plan *plan_new(const struct job *job, const struct ledger *done, const struct machine *machine, int group_size,
                      struct error *error);
void plan_free(struct plan *plan);

/** With starting MPI, and laying out and writing the file. */
double plan_whole_seconds(const struct plan *plan, const struct job *job);

/** Refuses a plan with a task that no run within the machine's time limit would begin. */
bool plan_check_time(const struct plan *plan, struct error *error);

void batch_set_ranks(struct batch *batch, int ranks);

/** Widens a batch that might not save anything within the machine's time limit, as far as that helps. */
void batch_widen_for_time(const struct machine *machine, struct batch *batch);

#endif
