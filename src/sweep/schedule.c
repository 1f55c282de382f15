#include "sweep/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Estimates are rough, so a change must promise at least this ratio. */
static constexpr double WORTHWHILE = 1.02;

/* Groups share nodes with others only if whole nodes leave the ranks less busy than this. */
static constexpr double BUSY_ENOUGH = 0.9;

static constexpr int ROUNDS_MAX = 8;

/* The batches of one group size. A group that ends frees enough ranks for any later batch, so none starves. */
struct level {
    const struct batch *next, *end;
};

struct backlog {
    size_t count, capacity;
    struct level *levels;
};

struct backlog *backlog_new(const struct plan *plan) {
    struct backlog *backlog = allocate(1, sizeof *backlog);
    for (size_t i = 0; i < plan->count; i++) {
        const struct batch *batch = &plan->batches[i];
        if (i == 0 || batch->ranks != batch[-1].ranks) {
            backlog->levels = reserve(backlog->levels, &backlog->capacity, backlog->count + 1, sizeof(struct level));
            backlog->levels[backlog->count++].next = batch;
        }
        backlog->levels[backlog->count - 1].end = batch + 1;
    }
    return backlog;
}

void backlog_free(struct backlog *backlog) {
    if (backlog)
        free(backlog->levels);
    free(backlog);
}

const struct batch *backlog_take_several(struct backlog *backlog, int idle, double seconds, size_t *count) {
    for (struct level *level = backlog->levels; level < backlog->levels + backlog->count; level++)
        if (level->next < level->end && level->next->ranks <= idle) {
            const struct batch *first = level->next;
            do
                seconds -= level->next++->seconds;
            while (level->next < level->end && level->next->seconds <= seconds);
            *count = (size_t)(level->next - first);
            return first;
        }
    return nullptr;
}

const struct batch *backlog_take(struct backlog *backlog, int idle) {
    size_t count = 0;
    return backlog_take_several(backlog, idle, 0, &count);
}

static double work_of(const struct batch *batch) { return batch->seconds * batch->ranks; }

double schedule_work(const struct plan *plan) {
    double work = 0;
    for (size_t i = 0; i < plan->count; i++)
        work += work_of(&plan->batches[i]);
    return work;
}

double schedule_busy(const struct plan *plan) { return schedule_work(plan) / plan->machine.ranks / plan->seconds; }

static int compare_batches(const void *a, const void *b) {
    const struct batch *first = a, *second = b;
    if (first->ranks != second->ranks)
        return COMPARE(second->ranks, first->ranks);
    if (first->seconds != second->seconds)
        return COMPARE(second->seconds, first->seconds);
    if (first->task.first_trial != second->task.first_trial)
        return COMPARE(first->task.first_trial, second->task.first_trial);
    /* Neighbours in the file then go out together. */
    return first->task.model != second->task.model ? COMPARE(first->task.model, second->task.model)
                                                   : COMPARE(first->task.fits[0], second->task.fits[0]);
}

/* Running batches, as a binary heap with the earliest end on top. */
struct running {
    double end;
    int ranks;
};

static void heap_push(struct running *heap, size_t count, struct running item) {
    for (; count > 0 && item.end < heap[(count - 1) / 2].end; count = (count - 1) / 2)
        heap[count] = heap[(count - 1) / 2];
    heap[count] = item;
}

/* Moves the gap down to a leaf, and lets the last item rise from there. */
static struct running heap_pop(struct running *heap, size_t count) {
    const struct running top = heap[0];
    size_t gap = 0;
    for (size_t child = 1; child + 1 < count; gap = child, child = 2 * child + 1) {
        child += child + 2 < count && heap[child + 1].end < heap[child].end;
        heap[gap] = heap[child];
    }
    if (count > 1)
        heap_push(heap, gap, heap[count - 1]);
    return top;
}

/* Sorts the batches and plays the dispatcher on their estimates. Sets each batch's end, and plan->seconds. */
static void simulate(struct plan *plan, double *ends) {
    qsort(plan->batches, plan->count, sizeof *plan->batches, compare_batches);
    struct backlog *backlog = backlog_new(plan);
    struct running *heap = allocate((size_t)plan->machine.ranks, sizeof *heap);
    plan->seconds = 0;
    int idle = plan->machine.ranks;
    for (size_t running = 0;;) {
        const struct batch *batch = backlog_take(backlog, idle);
        if (batch) {
            ends[batch - plan->batches] = plan->seconds + batch->seconds;
            heap_push(heap, running++, (struct running){plan->seconds + batch->seconds, batch->ranks});
            idle -= batch->ranks;
        } else if (running > 0) {
            const struct running ended = heap_pop(heap, running--);
            plan->seconds = ended.end;
            idle += ended.ranks;
        } else {
            break;
        }
    }
    free(heap);
    backlog_free(backlog);
}

/* Shares the ranks, `waves` times over, among the batches that end after `deadline`, in proportion to their work.
 * Sizes above `grain` are multiples of it. Being wider they then go first, and the narrow ones fill in behind them. */
static void widen_late(struct plan *plan, const double *ends, double deadline, int waves, int grain) {
    const double ranks = plan->machine.ranks;
    double late = 0;
    for (size_t i = 0; i < plan->count; i++)
        late += ends[i] > deadline ? work_of(&plan->batches[i]) : 0;
    for (size_t i = 0; i < plan->count; i++) {
        struct batch *batch = &plan->batches[i];
        if (ends[i] <= deadline)
            continue;
        for (int size = (int)fmin(ranks, waves * ranks * work_of(batch) / late + 1e-6); size > batch->ranks;
             size /= 2) {
            struct batch wider = *batch;
            batch_set_ranks(&wider, size > grain ? size - size % grain : size);
            if (machine_holds(&plan->machine, &wider.cost) && wider.seconds < batch->seconds)
                *batch = wider;
        }
    }
}

/* Gives each batch that takes longer than `seconds` by itself just the ranks to take less. */
static void widen_long(struct plan *plan, double seconds, int grain) {
    const int ranks = plan->machine.ranks;
    for (struct batch *batch = plan->batches; batch < plan->batches + plan->count; batch++)
        while (batch->seconds > seconds && batch->ranks < ranks) {
            const size_t size = (size_t)ceil(batch->ranks * fmax(WORTHWHILE, batch->seconds / seconds));
            struct batch wider = *batch;
            batch_set_ranks(&wider,
                            (int)smaller(size > (size_t)grain ? round_up(size, (size_t)grain) : size, (size_t)ranks));
            if (!machine_holds(&plan->machine, &wider.cost) || wider.seconds >= batch->seconds)
                break;
            *batch = wider;
        }
}

/* Tries widening the late batches, then all of them, then the long ones, and keeps the best if it is worth it. */
static bool improve(struct plan *plan, double *ends, int grain) {
    const double deadline = WORTHWHILE * schedule_work(plan) / plan->machine.ranks, before = plan->seconds;
    if (before <= deadline)
        return false;
    const size_t bytes = plan->count * sizeof *plan->batches;
    struct batch *start = memcpy(allocate(bytes, 1), plan->batches, bytes);
    struct plan trial = *plan;
    trial.batches = allocate(bytes, 1);
    double *trial_ends = allocate(plan->count, sizeof *trial_ends);
    static const int waves[] = {1, 2, 3, 4, 8, 16};
    const size_t count = COUNT_OF(waves);
    for (size_t way = 0; way < 3 * count; way++) {
        memcpy(trial.batches, start, bytes);
        const size_t kind = way / count, step = way % count;
        if (kind < 2)
            widen_late(&trial, ends, kind == 0 ? deadline : 0, waves[step], grain);
        else
            widen_long(&trial, deadline * pow(before / deadline, (double)step / (double)count), grain);
        simulate(&trial, trial_ends);
        if (WORTHWHILE * trial.seconds < plan->seconds) {
            memcpy(plan->batches, trial.batches, bytes);
            plan->seconds = trial.seconds;
        }
    }
    free(trial_ends);
    free(trial.batches);
    free(start);
    return plan->seconds < before;
}

void schedule_arrange(struct plan *plan, bool widen) {
    if (plan->count == 0)
        return;
    double *ends = allocate(plan->count, sizeof *ends);
    simulate(plan, ends);
    const int node = plan->machine.ranks_per_node;
    for (int round = 0; widen && round < ROUNDS_MAX && improve(plan, ends, node); round++)
        simulate(plan, ends);
    widen = widen && 1 < node && node < plan->machine.ranks;
    for (int round = 0; widen && round < ROUNDS_MAX && schedule_busy(plan) < BUSY_ENOUGH && improve(plan, ends, 1);
         round++)
        simulate(plan, ends);
    free(ends);
}
