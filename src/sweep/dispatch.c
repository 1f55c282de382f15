#include "sweep/dispatch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "sweep/message.h"
#include "sweep/schedule.h"

#define OBSERVE_SECONDS 0.05

/* An unfinished batch is never counted as further along than this. */
#define NEARLY_DONE 0.95

struct assignment {
    const struct batch *batch;
    struct order *order;
    double start;
    struct headway headway;
    struct batch *returned; /* what it has handed back of its latest trial */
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
    bool *busy;
    int idle;
    size_t tasks_done;
    double start, work;
    double estimated, spent; /* core-seconds of the finished batches */
};

static void hand_out(struct dispatcher *dispatcher, const struct batch *batch) {
    const struct task *task = &batch->task;
    const size_t size = order_size(task->fit_count, (size_t)batch->ranks);
    struct order *order = allocate(size, 1);
    *order = (struct order){(size_t)(task->model - dispatcher->job->models),
                            task->first_trial,
                            task->trials,
                            task->fit_count,
                            (size_t)batch->ranks,
                            batch->cost.seconds,
                            task->offer,
                            task->reached};
    memcpy(order->items, task->fits, task->fit_count * sizeof *task->fits);
    int *members = order_members(order);
    for (int rank = 0, taken = 0; taken < batch->ranks; rank++)
        if (!dispatcher->busy[rank]) {
            dispatcher->busy[rank] = true;
            members[taken++] = rank;
        }
    dispatcher->idle -= batch->ranks;
    dispatcher->led[members[0]] = (struct assignment){batch, order, .start = clock_seconds()};
    for (int i = 0; i < batch->ranks; i++)
        MPI_Send(order, (int)size, MPI_BYTE, members[i], TAG_ORDER, dispatcher->comm);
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
    dispatcher->work += batch->seconds * ranks;
    dispatcher->returned = reserve(dispatcher->returned, &dispatcher->returned_capacity, dispatcher->returned_count + 1,
                                   sizeof(struct batch *));
    dispatcher->returned[dispatcher->returned_count++] = batch;
    from->returned = NULL;
}

/* The fits of one trial that come back at one stage make one batch, whose list of them follows it in memory. */
static void add_returned(struct dispatcher *dispatcher, struct assignment *from, const struct news *news) {
    if (from->returned &&
        (from->returned->task.first_trial != news->trial || from->returned->task.reached != news->stage))
        queue_returned(dispatcher, from);
    if (!from->returned) {
        const struct task *task = &from->batch->task;
        from->returned = allocate(1, sizeof(struct batch) + task->fit_count * sizeof news->fit);
        from->returned->task =
            (struct task){task->study, task->model, news->trial,           1, (size_t *)(from->returned + 1),
                          0,           task->offer, .reached = news->stage};
    }
    ((size_t *)(from->returned + 1))[from->returned->task.fit_count++] = news->fit;
}

/* Ranks wait for a batch that came back, lest narrow ones starve it. */
static const struct batch *next_batch(struct dispatcher *dispatcher) {
    if (dispatcher->returned_next == dispatcher->returned_count)
        return backlog_take(dispatcher->backlog, dispatcher->idle);
    const struct batch *batch = dispatcher->returned[dispatcher->returned_next];
    if (batch->ranks > dispatcher->idle)
        return NULL;
    dispatcher->returned_next++;
    return batch;
}

static void take_back(struct dispatcher *dispatcher, struct assignment *done) {
    queue_returned(dispatcher, done);
    const struct batch *batch = done->batch;
    for (int i = 0; i < batch->ranks; i++)
        dispatcher->busy[order_members(done->order)[i]] = false;
    dispatcher->idle += batch->ranks;
    dispatcher->tasks_done += batch->task.trials;
    dispatcher->estimated += batch->seconds * batch->ranks;
    dispatcher->spent += (clock_seconds() - done->start) * batch->ranks;
    free(done->order);
    *done = (struct assignment){0};
}

static void hear(struct dispatcher *dispatcher, int leader) {
    struct news news;
    MPI_Recv(&news, sizeof news, MPI_BYTE, leader, TAG_NEWS, dispatcher->comm, MPI_STATUS_IGNORE);
    struct assignment *from = &dispatcher->led[leader];
    from->headway = news.headway;
    if (news.kind == NEWS_HANDED_BACK)
        add_returned(dispatcher, from, &news);
    if (news.kind == NEWS_DONE)
        take_back(dispatcher, from);
}

/* Estimates are scaled by how the finished batches compared with theirs. */
static void observe(const struct dispatcher *dispatcher, double now) {
    const int ranks = dispatcher->plan->machine.ranks;
    const double pace = dispatcher->estimated > 0 ? dispatcher->spent / dispatcher->estimated : 1;
    double done = dispatcher->estimated, longest = 0;
    struct headway headway = {0};
    for (const struct assignment *running = dispatcher->led; running < dispatcher->led + ranks; running++)
        if (running->batch) {
            const double along = fmin((now - running->start) / pace, NEARLY_DONE * running->batch->seconds);
            done += along * running->batch->ranks;
            longest = fmax(longest, running->batch->seconds - along);
            headway = running->headway.n > headway.n ? running->headway : headway;
        }
    const struct progress progress = {
        .fraction = done / dispatcher->work,
        .tasks_done = dispatcher->tasks_done,
        .tasks = dispatcher->plan->tasks + dispatcher->returned_count,
        .elapsed = now - dispatcher->start,
        .remaining = pace * fmax(longest, (dispatcher->work - done) / ranks),
        .headway = headway,
    };
    dispatcher->observer.see(dispatcher->observer.context, &progress);
}

static void *dispatch(void *context) {
    struct dispatcher *dispatcher = context;
    const int ranks = dispatcher->plan->machine.ranks;
    for (double heard = dispatcher->start, observed = heard;;) {
        for (const struct batch *batch = NULL; (batch = next_batch(dispatcher));)
            hand_out(dispatcher, batch);
        if (dispatcher->idle == ranks)
            break;
        const double now = clock_seconds();
        MPI_Status status;
        if (message_poll(dispatcher->comm, TAG_NEWS, now - heard, &status)) {
            hear(dispatcher, status.MPI_SOURCE);
            heard = now;
        }
        if (now - observed > OBSERVE_SECONDS) {
            observe(dispatcher, clock_seconds());
            observed = now;
        }
    }
    for (int rank = 0; rank < ranks; rank++)
        MPI_Send(&(struct order){0}, sizeof(struct order), MPI_BYTE, rank, TAG_ORDER, dispatcher->comm);
    return NULL;
}

struct dispatcher *dispatcher_start(const struct job *job, const struct plan *plan, struct observer observer,
                                    MPI_Comm comm) {
    struct dispatcher *dispatcher = allocate(1, sizeof *dispatcher);
    const int ranks = plan->machine.ranks;
    *dispatcher = (struct dispatcher){
        .job = job,
        .plan = plan,
        .observer = observer,
        .comm = comm,
        .backlog = backlog_new(plan),
        .led = allocate((size_t)ranks, sizeof(struct assignment)),
        .busy = allocate((size_t)ranks, sizeof(bool)),
        .idle = ranks,
        .start = clock_seconds(),
        .work = schedule_work(plan),
    };
    const int failure = pthread_create(&dispatcher->thread, NULL, dispatch, dispatcher);
    if (failure)
        die("cannot start the dispatcher: %s", strerror(failure));
    return dispatcher;
}

void dispatcher_finish(struct dispatcher *dispatcher) {
    if (!dispatcher)
        return;
    pthread_join(dispatcher->thread, NULL);
    backlog_free(dispatcher->backlog);
    for (size_t i = 0; i < dispatcher->returned_count; i++)
        free(dispatcher->returned[i]);
    free(dispatcher->returned);
    free(dispatcher->led);
    free(dispatcher->busy);
    free(dispatcher);
}
