/* Running a plan. A thread on the root hands out batches; every rank, the root too, works on them. */
#ifndef TEMPERED_SWEEP_SWEEP_H
#define TEMPERED_SWEEP_SWEEP_H

#include "sweep/plan.h"
#include "sweep/stop.h"

struct progress {
    double fraction; /**< of the estimated work */
    size_t tasks_done, tasks;
    double elapsed, remaining; /**< seconds */
    struct headway headway;    /**< of the largest solve that is iterating; its n is 0 if there is none */
};

/** How a sweep ended. */
struct ending {
    struct progress progress; /**< it was cut short if some tasks are not done */
    enum stop cause;          /**< STOP_NONE if it ran out of tasks that fit in the time left */
    double shortest_declined; /**< the seconds that the quickest of those that did not would have needed; or infinite */
    bool yielded;             /**< some result or state was saved */
};

/** Called on other threads than the main one, so they keep away from HDF5. */
struct observer {
    void (*see)(void *context, const struct progress *progress);
    /** For a stop that cannot wait for the tasks in hand. All ranks then exit with the status that this returns. */
    int (*abandon)(void *context, const struct ending *ending);
    void *context;
};

/** Collective, under MPI_THREAD_MULTIPLE. `path` is a file prepared for the job. The plan, the observer and the result
 *  matter on the root only. */
struct ending sweep_run(const struct job *job, const char *path, const struct plan *plan, struct observer observer,
                        MPI_Comm comm);

#endif
