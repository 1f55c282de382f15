/* A rank's part in a run: take an order, form its group, solve, and if leading, write. */
#include "sweep/sweep.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "store/journal.h"
#include "sweep/dispatch.h"
#include "sweep/message.h"

struct worker {
    const struct job *job;
    MPI_Comm control, grouping;
    struct group *alone;
    struct journal *journal;
    double trial_seconds;
};

static void take_outcome(void *context, const struct outcome *outcome) {
    const struct worker *worker = context;
    journal_add(worker->journal, outcome);
}

static void before_work(void *context) {
    const struct worker *worker = context;
    journal_expect(worker->journal, worker->trial_seconds);
}

/* The caller frees it. */
static struct order *await_order(const struct worker *worker) {
    MPI_Status status;
    for (const double start = clock_seconds();
         !message_poll(worker->control, TAG_ORDER, clock_seconds() - start, &status);)
        journal_expect(worker->journal, 0);
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    struct order *order = allocate((size_t)size, 1);
    MPI_Recv(order, size, MPI_BYTE, ROOT, TAG_ORDER, worker->control, MPI_STATUS_IGNORE);
    return order;
}

static void carry_out(struct worker *worker, struct order *order) {
    const struct task task = {&worker->job->study, &worker->job->models[order->model],
                              order->first_trial,  order->trials,
                              order->items,        order->fit_count};
    worker->trial_seconds = order->trial_seconds;
    before_work(worker);
    struct group *several =
        order->member_count > 1 ? group_new(worker->grouping, order_members(order), (int)order->member_count) : NULL;
    const struct group *group = several ? several : worker->alone;
    task.model->method->run(&task, group, (struct sink){take_outcome, before_work, worker});
    if (group->rank == 0)
        MPI_Send(NULL, 0, MPI_BYTE, ROOT, TAG_DONE, worker->control);
    group_free(several);
}

void sweep_run(const struct job *job, const char *path, const struct plan *plan, struct observer observer,
               MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    struct store *store = store_open_shared(path, job, comm);
    struct worker worker = {
        .job = job, .grouping = comm, .alone = group_new(comm, &rank, 1), .journal = journal_new(store)};
    MPI_Comm_dup(comm, &worker.control);
    struct dispatcher *dispatcher = rank == ROOT ? dispatcher_start(job, plan, observer, worker.control) : NULL;
    for (bool more = true; more;) {
        struct order *order = await_order(&worker);
        more = order->member_count > 0;
        if (more)
            carry_out(&worker, order);
        free(order);
    }
    journal_free(worker.journal);
    dispatcher_finish(dispatcher);
    MPI_Comm_free(&worker.control);
    group_free(worker.alone);
    if (!store_close(store))
        die("%s: could not be closed", path);
}
