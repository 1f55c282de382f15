#include "sweep/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "sweep/schedule.h"

/* Short tasks go out together, so that dispatch and writing cost little, but in enough batches to end evenly. */
static constexpr double BATCH_SECONDS = 0.25;
#define BATCHES_PER_RANK 16

/* To start one rank; and for a byte of the file, which is filled, written and read back. */
static constexpr double START_SECONDS = 0.07;
static constexpr double BYTE_SECONDS = 4e-9;

struct partition {
    struct plan *plan;
    const struct ledger *done;
    int group_size;
    struct theory *theory;
    size_t *offsets, offset_count; /* from a task's first fit to each of its fits */
    size_t *missing;
};

void batch_set_ranks(struct batch *batch, int ranks) {
    batch->ranks = ranks;
    batch->cost = batch->task.model->method->cost(&batch->task, ranks);
    batch->seconds = batch->cost.seconds * (double)batch->task.trials;
}

static void set_trials(struct batch *batch, size_t first, size_t count) {
    batch->task.first_trial = first;
    batch->task.trials = count;
    batch->seconds = batch->cost.seconds * (double)count;
}

static struct batch *push_batch(struct plan *plan, struct batch batch) {
    plan->batches = reserve(plan->batches, &plan->capacity, plan->count + 1, sizeof batch);
    plan->batches[plan->count] = batch;
    return &plan->batches[plan->count++];
}

/* Twice as many, but one whole node before any more. */
static int more_ranks(const struct machine *machine, int ranks) {
    const int most = ranks < machine->ranks_per_node ? machine->ranks_per_node : machine->ranks;
    return (int)fmin(2 * ranks, fmin(most, machine->ranks));
}

void batch_widen_for_time(const struct machine *machine, struct batch *batch) {
    for (int ranks = batch->ranks; machine->seconds > 0 &&
                                   ESTIMATE_MARGIN * batch->cost.until_saved > machine->seconds &&
                                   ranks < machine->ranks;) {
        struct batch wider = *batch;
        batch_set_ranks(&wider, ranks = more_ranks(machine, ranks));
        if (machine_holds(machine, &wider.cost) && wider.cost.until_saved < batch->cost.until_saved)
            *batch = wider;
    }
}

/* The memory of a larger group may allow a solver that does less work in all. */
static void widen_for_memory(const struct machine *machine, struct batch *batch) {
    for (int ranks = batch->ranks; batch->cost.solver != SOLVER_DENSE && ranks < machine->ranks;) {
        ranks = more_ranks(machine, ranks);
        struct batch wider = *batch;
        batch_set_ranks(&wider, ranks);
        if (wider.cost.solver == SOLVER_DENSE && machine_holds(machine, &wider.cost) &&
            wider.seconds * ranks < batch->seconds * batch->ranks)
            *batch = wider;
    }
}

static void *add_list(struct plan *plan, size_t count, size_t size) {
    plan->lists = reserve(plan->lists, &plan->list_capacity, plan->list_count + 1, sizeof *plan->lists);
    return plan->lists[plan->list_count++] = allocate(count, size);
}

static bool add_task(struct partition *partition, struct task task, struct error *error) {
    struct plan *plan = partition->plan;
    task.fits =
        memcpy(add_list(plan, task.fit_count, sizeof *task.fits), task.fits, task.fit_count * sizeof *task.fits);
    double *bits = add_list(plan, task.fit_count, sizeof *bits);
    for (size_t i = 0; i < task.fit_count; i++) {
        const struct position position = model_position(task.model, model_cell_of(task.model, task.fits[i], 0));
        bits[i] = theory_bits(partition->theory, &position);
    }
    task.foreseen_bits = bits;
    int ranks = partition->group_size ? partition->group_size : 1;
    if (!machine_least_ranks(&plan->machine, &task, &ranks, error))
        return false;
    struct batch *batch = push_batch(plan, (struct batch){.task = task});
    batch_set_ranks(batch, ranks);
    if (partition->group_size == 0) {
        widen_for_memory(&plan->machine, batch);
        batch_widen_for_time(&plan->machine, batch);
    }
    plan->tasks += task.trials;
    return true;
}

static bool same_work(const struct partition *partition, const struct task *task, size_t base, size_t trial) {
    for (size_t i = 0; i < partition->offset_count; i++) {
        const size_t fit = base + partition->offsets[i];
        if (ledger_has(partition->done, task->model, fit, trial) !=
            ledger_has(partition->done, task->model, fit, task->first_trial))
            return false;
    }
    return true;
}

/* Trials that lack the same fits as the last batch need no new estimate. */
static bool add_again(struct plan *plan, const struct task *task) {
    const struct task *last = plan->count ? &plan->batches[plan->count - 1].task : nullptr;
    if (!last || last->model != task->model || last->fit_count != task->fit_count ||
        memcmp(last->fits, task->fits, task->fit_count * sizeof *task->fits) != 0)
        return false;
    struct batch *batch = push_batch(plan, plan->batches[plan->count - 1]);
    set_trials(batch, task->first_trial, task->trials);
    plan->tasks += task->trials;
    return true;
}

/* One task for each run of trials that lack the same fits. */
static bool add_family(struct partition *partition, struct task task, size_t base, struct error *error) {
    const size_t trials = task.study->trials;
    for (task.first_trial = 0; task.first_trial < trials; task.first_trial += task.trials) {
        task.trials = partition->done ? 1 : trials;
        while (task.first_trial + task.trials < trials &&
               same_work(partition, &task, base, task.first_trial + task.trials))
            task.trials++;
        task.fits = partition->missing;
        task.fit_count = 0;
        for (size_t i = 0; i < partition->offset_count; i++) {
            const size_t fit = base + partition->offsets[i];
            if (!partition->done || !ledger_has(partition->done, task.model, fit, task.first_trial))
                partition->missing[task.fit_count++] = fit;
        }
        if (task.fit_count && !add_again(partition->plan, &task) && !add_task(partition, task, error))
            return false;
    }
    return true;
}

/* The fits that are at the start of every axis that is not marked, in order. The caller frees them. */
static size_t *fits_along(const struct model *model, const bool *marked, size_t *count) {
    *count = 1;
    for (size_t axis = 0; axis < model->axis_count; axis++)
        *count *= marked[axis] ? model->axes[axis].count : 1;
    size_t *fits = allocate(*count, sizeof *fits);
    for (size_t i = 0; i < *count; i++) {
        struct position position = {{0}};
        for (size_t axis = model->axis_count, rest = i; axis-- > 0;)
            if (marked[axis]) {
                position.at[axis] = rest % model->axes[axis].count;
                rest /= model->axes[axis].count;
            }
        fits[i] = model_fit_of(model, model_cell(model, &position));
    }
    return fits;
}

static bool add_model(struct partition *partition, const struct study *study, const struct model *model,
                      struct error *error) {
    bool shared[AXES_MAX] = {0}, separate[AXES_MAX] = {0};
    for (size_t axis = 0; axis < model->axis_count; axis++)
        if (axis != AXIS_NOISE)
            (model->method->shares(study, model, axis) ? shared : separate)[axis] = true;
    size_t count = 0, *bases = fits_along(model, separate, &count);
    partition->offsets = fits_along(model, shared, &partition->offset_count);
    partition->missing = allocate(partition->offset_count, sizeof *partition->missing);
    partition->theory = theory_new(study, model, nullptr, 0);
    bool ok = true;
    while (ok && count > 0) /* the largest first, so that a lack of memory is told in full */
        ok = add_family(
            partition, (struct task){.study = study, .model = model, .offer = machine_offer(&partition->plan->machine)},
            bases[--count], error);
    theory_free(partition->theory);
    free(partition->missing);
    free(partition->offsets);
    free(bases);
    return ok;
}

static void split_into_batches(struct plan *plan) {
    const double target = plan->batch_seconds =
        fmin(BATCH_SECONDS, schedule_work(plan) / plan->machine.ranks / BATCHES_PER_RANK);
    struct batch *whole = plan->batches;
    const size_t count = plan->count;
    plan->batches = nullptr;
    plan->count = plan->capacity = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t trials = whole[i].task.trials, step = (size_t)fmax(1, target / whole[i].cost.seconds);
        for (size_t done = 0; done < trials; done += step)
            set_trials(push_batch(plan, whole[i]), whole[i].task.first_trial + done, smaller(step, trials - done));
    }
    free(whole);
}

struct plan *plan_new(const struct job *job, const struct ledger *done, const struct machine *machine, int group_size,
                      struct error *error) {
    struct plan *plan = allocate(1, sizeof *plan);
    plan->machine = *machine;
    plan->machine.held_bytes = (double)job->study.data.held_bytes;
    struct partition partition = {
        .plan = plan, .done = done && !ledger_is_empty(done) ? done : nullptr, .group_size = group_size};
    bool ok =
        group_size <= machine->ranks ||
        fail(error, in_file(nullptr), "--group-size %d is more than the %d ranks at hand", group_size, machine->ranks);
    for (size_t i = 0; ok && i < job->model_count; i++)
        ok = add_model(&partition, &job->study, &job->models[i], error);
    if (!ok) {
        plan_free(plan);
        return nullptr;
    }
    split_into_batches(plan);
    schedule_arrange(plan, group_size == 0);
    return plan;
}

double plan_whole_seconds(const struct plan *plan, const struct job *job) {
    return START_SECONDS + fmin(schedule_work(plan), WORTH_LAUNCHING_SECONDS + plan->seconds) +
           BYTE_SECONDS * store_bytes(job, (struct shard){0});
}

bool plan_check_time(const struct plan *plan, struct error *error) {
    const double limit = plan->machine.seconds;
    for (const struct batch *batch = plan->batches; limit > 0 && batch < plan->batches + plan->count; batch++)
        if (batch->cost.until_saved > limit)
            return fail(
                error, batch->task.model->axes[AXIS_N].place,
                "model '%s' at d = %.0f, n = %.0f needs about %s on %d rank%s before it can save anything, but the "
                "time limit is %s",
                batch->task.model->name, task_largest(&batch->task, AXIS_D), task_largest(&batch->task, AXIS_N),
                text_duration(batch->cost.until_saved).text, batch->ranks, batch->ranks == 1 ? "" : "s",
                text_duration(limit).text);
    return true;
}

void plan_free(struct plan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; i < plan->list_count; i++)
        free(plan->lists[i]);
    free(plan->lists);
    free(plan->batches);
    free(plan);
}
