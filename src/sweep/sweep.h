/* Running a plan. A thread on the root hands out batches; every rank, the root too, works on them. */
#ifndef TEMPERED_SWEEP_SWEEP_H
#define TEMPERED_SWEEP_SWEEP_H

#include "sweep/plan.h"

struct progress {
    double fraction; /**< of the estimated work */
    size_t tasks_done, tasks;
    double elapsed, remaining; /**< seconds */
    struct headway headway;    /**< of the largest solve that is iterating; its n is 0 if there is none */
};

/** Called often, on the dispatcher's thread. */
struct observer {
    void (*see)(void *context, const struct progress *progress);
    void *context;
};

/** Collective, under MPI_THREAD_MULTIPLE. `path` is a file prepared for the job. The plan and the observer matter
 *  on the root only. */
void sweep_run(const struct job *job, const char *path, const struct plan *plan, struct observer observer,
               MPI_Comm comm);

#endif
