/* The partition of a job's missing records into batches of tasks, each with the size of its group. */
#ifndef TEMPERED_SWEEP_PLAN_H
#define TEMPERED_SWEEP_PLAN_H

#include "store/resume.h"
#include "sweep/machine.h"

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
    size_t list_count, list_capacity;
    void **lists; /**< owns the tasks' arrays */
};

/** `resume` may be NULL for a new file. `group_size` 0 lets the cost model choose. NULL if a task cannot fit. */
struct plan *plan_new(const struct job *job, const struct resume *resume, const struct machine *machine, int group_size,
                      struct error *error);
void plan_free(struct plan *plan);

void batch_set_ranks(struct batch *batch, int ranks);

#endif
