#include "sweep/dispatch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "sweep/message.h"
#include "sweep/roster.h"
#include "sweep/schedule.h"

static constexpr double OBSERVE_SECONDS = 0.05;

/* An unfinished batch is never counted as further along than this. */
static constexpr double NEARLY_DONE = 0.95;

/* A stop waits so long for the tasks in hand, and up to the second time for a solve to save its state. */
static constexpr double GRACE_SECONDS = 1.0;
static constexpr double GRACE_SECONDS_MAX = PATIENCE_WORKING - 5;

/* Finished batches correct the estimates that decide what is begun by at most this ratio. */
static constexpr double PACE_MAX = 2.0;

struct assignment {
    const struct batch *batch; /* the first of `count` */
    size_t count;
    int *members;
    double seconds, start;
    struct headway headway;
    struct batch *returned; /* what it has handed back of its latest trial, */
    size_t returned_order;  /* and of which batch */
};

struct dispatcher {
    const struct job *job;
    const struct plan *plan;
    struct observer observer;
    MPI_Comm comm;
    pthread_t thread;
    struct backlog *backlog;
    struct batch **returned; /* those from `returned_next` on wait for a group */
    size_t returned_next, returned_count, returned_capacity;
    struct assignment *led; /* by each rank */
    struct roster *roster;
    struct ending ending;
    double stopped; /* when */
    size_t tasks_done;
    double start, work;
    double estimated, spent; /* core-seconds of the finished batches */
};

static size_t size_of_order(const struct batch *batch) {
    return order_size(batch->task.fit_count, (size_t)batch->ranks);
}

/* Consecutive batches of one width go to one group. */
static void hand_out(struct dispatcher *dispatcher, const struct batch *first, size_t count) {
    size_t size = 0;
    double seconds = 0;
    for (const struct batch *batch = first; batch < first + count; batch++) {
        size += size_of_order(batch);
        seconds += batch->seconds;
    }
    int *members = allocate((size_t)first->ranks, sizeof *members);
    roster_take(dispatcher->roster, first->ranks, members);
    char *message = allocate(size, 1), *at = message;
    for (const struct batch *batch = first; batch < first + count; at += size_of_order(batch++)) {
        const struct task *task = &batch->task;
        struct order *order = (struct order *)at;
        *order = (struct order){(size_t)(task->model - dispatcher->job->models),
                                task->first_trial,
                                task->trials,
                                task->fit_count,
                                (size_t)batch->ranks,
                                task->offer,
                                task->reached};
        memcpy(order->items, task->fits, task->fit_count * sizeof *task->fits);
        memcpy(order_members(order), members, order->member_count * sizeof *members);
    }
    dispatcher->led[members[0]] = (struct assignment){first, count, members, seconds, .start = clock_seconds()};
    for (int i = 0; i < first->ranks; i++)
        MPI_Send(message, (int)size, MPI_BYTE, members[i], TAG_ORDER, dispatcher->comm);
    free(message);
}

static void queue_returned(struct dispatcher *dispatcher, struct assignment *from) {
    struct batch *batch = from->returned;
    if (!batch)
        return;
    int ranks = from->batch->ranks;
    struct error error;
    if (!machine_least_ranks(&dispatcher->plan->machine, &batch->task, &ranks, &error))
        ranks = dispatcher->plan->machine.ranks; /* each of its fits is known to fit there */
    batch_set_ranks(batch, ranks);
    batch_widen_for_time(&dispatcher->plan->machine, batch);
    dispatcher->work += batch->seconds * batch->ranks;
    dispatcher->returned = reserve(dispatcher->returned, &dispatcher->returned_capacity, dispatcher->returned_count + 1,
                                   sizeof(struct batch *));
    dispatcher->returned[dispatcher->returned_count++] = batch;
    from->returned = nullptr;
}

/* The fits of one trial that come back at one stage make one batch, whose list of them follows it in memory. */
static void add_returned(struct dispatcher *dispatcher, struct assignment *from, const struct news *news) {
    if (from->returned && (from->returned_order != news->order || from->returned->task.first_trial != news->trial ||
                           from->returned->task.reached != news->stage))
        queue_returned(dispatcher, from);
    if (!from->returned) {
        const struct task *task = &from->batch[from->returned_order = news->order].task;
        from->returned = allocate(1, sizeof(struct batch) + task->fit_count * sizeof news->fit);
        from->returned->task =
            (struct task){task->study, task->model, news->trial,           1, (size_t *)(from->returned + 1),
                          0,           task->offer, .reached = news->stage};
    }
    ((size_t *)(from->returned + 1))[from->returned->task.fit_count++] = news->fit;
}

static double pace_of(const struct dispatcher *dispatcher) {
    return dispatcher->estimated > 0 ? dispatcher->spent / dispatcher->estimated : 1;
}

/* Ranks wait for a batch that came back, lest narrow ones starve it. */
static const struct batch *next_batches(struct dispatcher *dispatcher, size_t *count) {
    const int idle = roster_idle(dispatcher->roster);
    if (dispatcher->returned_next == dispatcher->returned_count)
        return backlog_take_several(dispatcher->backlog, idle, dispatcher->plan->batch_seconds, count);
    *count = 1;
    const struct batch *batch = dispatcher->returned[dispatcher->returned_next];
    if (batch->ranks > idle)
        return nullptr;
    dispatcher->returned_next++;
    return batch;
}

/* A batch that would save nothing in the time left is left for a later run. */
static void fill_ranks(struct dispatcher *dispatcher) {
    const double pace = fmin(fmax(pace_of(dispatcher), 1 / PACE_MAX), PACE_MAX);
    size_t count = 0;
    for (const struct batch *batch = nullptr; (batch = next_batches(dispatcher, &count));)
        if (pace * batch->cost.until_saved < stop_seconds_left())
            hand_out(dispatcher, batch, count);
        else
            dispatcher->ending.shortest_declined = fmin(dispatcher->ending.shortest_declined, batch->cost.until_saved);
}

static void note_stop(struct dispatcher *dispatcher, enum stop cause) {
    if (dispatcher->ending.cause)
        return;
    dispatcher->ending.cause = cause;
    dispatcher->stopped = clock_seconds();
}

/* Waiting for a state is worth as much time as would be lost without it. */
static bool is_out_of_grace(const struct dispatcher *dispatcher) {
    if (!dispatcher->ending.cause)
        return false;
    double unsaved = 0;
    for (int rank = 0; rank < dispatcher->plan->machine.ranks; rank++)
        unsaved = fmax(unsaved, dispatcher->led[rank].headway.unsaved);
    return clock_seconds() - dispatcher->stopped > fmin(GRACE_SECONDS + unsaved, GRACE_SECONDS_MAX);
}

static void take_back(struct dispatcher *dispatcher, struct assignment *done) {
    queue_returned(dispatcher, done);
    const struct batch *batch = done->batch;
    roster_release(dispatcher->roster, batch->ranks, done->members);
    for (size_t i = 0; i < done->count; i++)
        dispatcher->tasks_done += batch[i].task.trials;
    dispatcher->estimated += done->seconds * batch->ranks;
    dispatcher->spent += (clock_seconds() - done->start) * batch->ranks;
    free(done->members);
    *done = (struct assignment){0};
}

static void hear(struct dispatcher *dispatcher, int leader) {
    struct news news;
    MPI_Recv(&news, sizeof news, MPI_BYTE, leader, TAG_NEWS, dispatcher->comm, MPI_STATUS_IGNORE);
    struct assignment *from = &dispatcher->led[leader];
    if (news.kind == NEWS_STOP)
        note_stop(dispatcher, news.cause);
    else
        from->headway = news.headway;
    if (news.kind == NEWS_HANDED_BACK)
        add_returned(dispatcher, from, &news);
    if (news.kind == NEWS_DONE)
        take_back(dispatcher, from);
}

/* Estimates are scaled by how the finished batches compared with theirs. */
static void observe(struct dispatcher *dispatcher) {
    const int ranks = dispatcher->plan->machine.ranks;
    const double now = clock_seconds(), pace = pace_of(dispatcher);
    double done = dispatcher->estimated, longest = 0;
    struct headway headway = {0};
    for (const struct assignment *running = dispatcher->led; running < dispatcher->led + ranks; running++)
        if (running->batch) {
            const double along = fmin((now - running->start) / pace, NEARLY_DONE * running->seconds);
            done += along * running->batch->ranks;
            longest = fmax(longest, running->seconds - along);
            headway = running->headway.n > headway.n ? running->headway : headway;
        }
    dispatcher->ending.progress = (struct progress){
        .fraction = done / dispatcher->work,
        .tasks_done = dispatcher->tasks_done,
        .tasks = dispatcher->plan->tasks + dispatcher->returned_count,
        .elapsed = now - dispatcher->start,
        .remaining = pace * fmax(longest, (dispatcher->work - done) / ranks),
        .headway = headway,
    };
    dispatcher->observer.see(dispatcher->observer.context, &dispatcher->ending.progress);
}

/* Returns false if it gives up on batches that are still running. */
static bool serve(struct dispatcher *dispatcher) {
    for (double heard = dispatcher->start, observed = heard;;) {
        note_stop(dispatcher, stop_cause());
        if (!dispatcher->ending.cause)
            fill_ranks(dispatcher);
        if (roster_idle(dispatcher->roster) == dispatcher->plan->machine.ranks)
            return true;
        const double now = clock_seconds();
        MPI_Status status;
        if (message_poll(dispatcher->comm, TAG_NEWS, now - heard, &status)) {
            hear(dispatcher, status.MPI_SOURCE);
            heard = now;
        }
        if (now - observed > OBSERVE_SECONDS) {
            observe(dispatcher);
            observed = now;
            if (is_out_of_grace(dispatcher))
                return false;
        }
    }
}

static void *dispatch(void *context) {
    struct dispatcher *dispatcher = context;
    const enum tag tag = serve(dispatcher) ? TAG_ORDER : TAG_HALT;
    observe(dispatcher);
    for (int rank = 0; rank < dispatcher->plan->machine.ranks; rank++)
        MPI_Send(&(struct order){0}, sizeof(struct order), MPI_BYTE, rank, (int)tag, dispatcher->comm);
    return nullptr;
}

struct dispatcher *dispatcher_start(const struct job *job, const struct plan *plan, const int *nodes,
                                    struct observer observer, MPI_Comm comm) {
    struct dispatcher *dispatcher = allocate(1, sizeof *dispatcher);
    const int ranks = plan->machine.ranks;
    *dispatcher = (struct dispatcher){
        .job = job,
        .plan = plan,
        .observer = observer,
        .comm = comm,
        .backlog = backlog_new(plan),
        .led = allocate((size_t)ranks, sizeof(struct assignment)),
        .roster = roster_new(nodes, ranks),
        .ending.shortest_declined = INFINITY,
        .start = clock_seconds(),
        .work = schedule_work(plan),
    };
    const int failure = pthread_create(&dispatcher->thread, nullptr, dispatch, dispatcher);
    if (failure)
        die("cannot start the dispatcher: %s", strerror(failure));
    return dispatcher;
}

static struct ending conclude(const struct dispatcher *dispatcher, bool yielded) {
    pthread_join(dispatcher->thread, nullptr);
    struct ending ending = dispatcher->ending;
    ending.yielded = yielded;
    return ending;
}

int dispatcher_abandon(const struct dispatcher *dispatcher, bool yielded) {
    const struct ending ending = conclude(dispatcher, yielded);
    return dispatcher->observer.abandon(dispatcher->observer.context, &ending);
}

struct ending dispatcher_finish(struct dispatcher *dispatcher, bool yielded) {
    const struct ending ending = conclude(dispatcher, yielded);
    backlog_free(dispatcher->backlog);
    for (size_t i = 0; i < dispatcher->returned_count; i++)
        free(dispatcher->returned[i]);
    free(dispatcher->returned);
    free(dispatcher->led);
    roster_free(dispatcher->roster);
    free(dispatcher);
    return ending;
}
