/* A rank's part in a run: take an order, form its group, solve, and if leading, write. */
#include "sweep/sweep.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "store/states.h"
#include "sweep/keeper.h"
#include "sweep/message.h"

/* The root hears of a long solve at most so often. */
static constexpr double HEADWAY_SECONDS = 0.2;

struct worker {
    const struct job *job;
    MPI_Comm control, grouping;
    struct group *alone;
    struct keeper *keeper;
    struct states *states;
    const struct model *model;
    size_t order; /* in its message */
    double told;
};

static void take_outcome(void *context, const struct outcome *outcome) {
    const struct worker *worker = context;
    keeper_add(worker->keeper, outcome);
}

static void drop_states(void *context) {
    const struct worker *worker = context;
    if (states_are_held(worker->states))
        keeper_commit(worker->keeper);
    states_drop(worker->states);
    keeper_note_state(worker->keeper, false);
}

static void hand_back(void *context, size_t fit, size_t trial, enum stage stage) {
    const struct worker *worker = context;
    message_tell_root(worker->control, (struct news){NEWS_HANDED_BACK, .order = worker->order, .fit = fit,
                                                     .trial = trial, .stage = stage});
}

static void see_headway(void *context, const struct headway *headway) {
    struct worker *worker = context;
    if (clock_seconds() - worker->told < HEADWAY_SECONDS)
        return;
    worker->told = clock_seconds();
    message_tell_root(worker->control, (struct news){NEWS_HEADWAY, .headway = *headway});
}

static void save_state(void *context, uint64_t key, const double *state, size_t count) {
    const struct worker *worker = context;
    states_save(worker->states, worker->model->name, key, state, count);
    keeper_note_state(worker->keeper, true);
}

static bool is_ending(void *) { return stop_cause() != STOP_NONE; }

static double *load_state(void *context, uint64_t key, size_t *count) {
    const struct worker *worker = context;
    return states_load(worker->states, worker->model->name, key, count);
}

/* The caller frees it. */
static char *await_message(const struct worker *worker, size_t *size) {
    MPI_Status status;
    const double start = clock_seconds();
    while (!message_poll(worker->control, TAG_ORDER, clock_seconds() - start, &status))
        continue;
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    char *message = allocate(*size = (size_t)bytes, 1);
    MPI_Recv(message, bytes, MPI_BYTE, ROOT, TAG_ORDER, worker->control, MPI_STATUS_IGNORE);
    return message;
}

static void carry_out(struct worker *worker, const struct order *order, const struct group *group) {
    const struct task task = {&worker->job->study, &worker->job->models[order->model],
                              order->first_trial,  order->trials,
                              order->items,        order->fit_count,
                              order->offer,        .reached = order->reached};
    worker->model = task.model;
    worker->told = clock_seconds();
    task.model->method->run(
        &task, group,
        (struct sink){
            take_outcome, drop_states, hand_back, worker, {see_headway, save_state, load_state, is_ending, worker}});
}

/* Returns false for the message that ends the run. */
static bool obey(struct worker *worker, char *message, size_t size) {
    struct order *order = (struct order *)message;
    if (order->member_count == 0)
        return false;
    struct group *several =
        order->member_count > 1 ? group_new(worker->grouping, order_members(order), (int)order->member_count) : nullptr;
    const struct group *group = several ? several : worker->alone;
    worker->order = 0;
    for (size_t at = 0; at < size; at += order_size(order->fit_count, order->member_count), worker->order++)
        carry_out(worker, order = (struct order *)(message + at), group);
    if (group->rank == 0)
        message_tell_root(worker->control, (struct news){.kind = NEWS_DONE});
    group_free(several);
    return true;
}

struct ending sweep_run(const struct job *job, const char *path, const struct plan *plan, struct observer observer,
                        MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    struct store *store = store_open_shared(path, job, comm);
    struct worker worker = {
        .job = job, .grouping = comm, .alone = group_new(comm, &rank, 1), .states = states_new(path)};
    MPI_Comm_dup(comm, &worker.control);
    int *nodes = machine_nodes_of(comm);
    stop_set_patience(PATIENCE_WORKING);
    struct dispatcher *dispatcher =
        rank == ROOT ? dispatcher_start(job, plan, nodes, observer, worker.control) : nullptr;
    free(nodes);
    worker.keeper = keeper_start(store, dispatcher, worker.control);
    for (bool more = true; more;) {
        size_t size = 0;
        char *message = await_message(&worker, &size);
        more = obey(&worker, message, size);
        free(message);
    }
    const bool yielded = keeper_finish(worker.keeper);
    states_free(worker.states);
    const struct ending ending = dispatcher ? dispatcher_finish(dispatcher, yielded) : (struct ending){0};
    MPI_Comm_free(&worker.control);
    group_free(worker.alone);
    if (!store_close(store))
        die("%s: could not be closed", path);
    return ending;
}
