#include "store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* A queue is written whenever so much has gathered. */
static constexpr int QUEUE_BYTES_MAX = 4 << 20;

/* One trial of one fit. */
struct entry {
    const struct model *model;
    size_t row;
    size_t line, along; /* entries of one line whose `along` count up lie together in the file */
    size_t slot;        /* in the queue's items */
};

/* Items of one size that are bound for the file. */
struct queue {
    size_t item_size, count, entry_capacity, item_capacity;
    struct entry *entries;
    char *items;
};

struct journal {
    const struct store *store;
    int descriptor; /* HDF5's and MPI's own syncs are collective */
    struct queue records, points[POINT_KINDS];
    double oldest;
};

static void check(const struct journal *journal, bool ok) {
    if (!ok)
        die("%s: cannot write results: %s", journal->store->path, strerror(errno));
}

struct journal *journal_new(const struct store *store) {
    struct journal *journal = allocate(1, sizeof *journal);
    journal->store = store;
    journal->descriptor = open(store->path, O_WRONLY | O_CLOEXEC);
    check(journal, journal->descriptor >= 0);
    journal->records.item_size = store->job->models[0].axes[AXIS_NOISE].count * sizeof(struct record);
    for (enum point_kind kind = 0; kind < POINT_KINDS; kind++)
        journal->points[kind].item_size =
            study_sheets(&store->job->study, store->job->models) * store_sheet_length(store->job, kind) * sizeof(float);
    return journal;
}

static void *queue_push(struct queue *queue, const struct model *model, size_t row, struct run_axis axis) {
    queue->entries = reserve(queue->entries, &queue->entry_capacity, queue->count + 1, sizeof *queue->entries);
    queue->items = reserve(queue->items, &queue->item_capacity, queue->count + 1, queue->item_size);
    const size_t along = row / axis.step % axis.length;
    queue->entries[queue->count] = (struct entry){model, row, row - along * axis.step, along, queue->count};
    return queue->items + queue->count++ * queue->item_size;
}

static int compare_entries(const void *a, const void *b) {
    const struct entry *first = a, *second = b;
    if (first->model != second->model)
        return COMPARE(first->model, second->model);
    return first->line != second->line ? COMPARE(first->line, second->line) : COMPARE(first->along, second->along);
}

static bool follows(const struct entry *entry, const struct entry *before) {
    return entry->model == before->model && entry->line == before->line && entry->along == before->along + 1;
}

enum step { STEP_POINTS, STEP_FIGURES = STEP_POINTS + POINT_KINDS, STEP_SEALS };

static bool write_run(const struct store *store, size_t step, const struct entry *first, size_t count,
                      const void *items) {
    const size_t sheets = study_sheets(&store->job->study, first->model);
    if (step < STEP_FIGURES)
        return store_write_points(store, first->model, (enum point_kind)(step - STEP_POINTS), first->row * sheets,
                                  count * sheets, items);
    return store_write_run(store, &(struct run_of_fits){first->model, first->row, count, items},
                           step == STEP_FIGURES ? RECORD_FIGURES : RECORD_SEAL);
}

/* Neighbours in the file go out in one write. */
static void write_queue(const struct journal *journal, struct queue *queue, size_t step) {
    if (queue->count == 0)
        return;
    qsort(queue->entries, queue->count, sizeof *queue->entries, compare_entries);
    char *run = nullptr;
    size_t capacity = 0;
    for (const struct entry *first = queue->entries, *end = first + queue->count; first < end;) {
        size_t count = 1;
        while (first + count < end && follows(first + count, first + count - 1))
            count++;
        run = reserve(run, &capacity, count, queue->item_size);
        for (size_t i = 0; i < count; i++)
            memcpy(run + i * queue->item_size, queue->items + first[i].slot * queue->item_size, queue->item_size);
        check(journal, write_run(journal->store, step, first, count, run));
        first += count;
    }
    free(run);
}

static void write_points(struct journal *journal, size_t kind) {
    write_queue(journal, &journal->points[kind], STEP_POINTS + kind);
    journal->points[kind].count = 0;
}

void journal_commit(struct journal *journal) {
    if (journal->records.count == 0)
        return;
    for (size_t kind = 0; kind < POINT_KINDS; kind++)
        write_points(journal, kind);
    write_queue(journal, &journal->records, STEP_FIGURES);
    check(journal, fdatasync(journal->descriptor) == 0);
    write_queue(journal, &journal->records, STEP_SEALS);
    journal->records.count = 0;
}

static void add_points(struct journal *journal, const struct model *model, size_t row, enum point_kind kind,
                       const double *values) {
    if (!store_has_points(journal->store, model, kind))
        return;
    struct queue *queue = &journal->points[kind];
    float *singles = queue_push(queue, model, row, (struct run_axis){1, SIZE_MAX});
    for (size_t i = 0; i < queue->item_size / sizeof *singles; i++)
        singles[i] = values ? (float)values[i] : NAN;
    if (queue->count * queue->item_size >= QUEUE_BYTES_MAX)
        write_points(journal, kind);
}

void journal_add(struct journal *journal, const struct outcome *outcome) {
    const struct model *model = outcome->model;
    const size_t row = outcome->fit * journal->store->job->study.trials + outcome->trial;
    struct queue *records = &journal->records;
    if (records->count == 0)
        journal->oldest = clock_seconds();
    add_points(journal, model, row, POINTS_MEAN_RESIDUAL, outcome->mean_residual);
    add_points(journal, model, row, POINTS_NOISE_GAIN, outcome->noise_gain);
    add_points(journal, model, row, POINTS_INIT_SPREAD, outcome->init_spread);
    memcpy(queue_push(records, model, row, store_run_axis(journal->store, model)), outcome->records,
           records->item_size);
    if (records->count * records->item_size >= QUEUE_BYTES_MAX)
        journal_commit(journal);
}

double journal_age(const struct journal *journal) {
    return journal->records.count ? clock_seconds() - journal->oldest : 0;
}

static void queue_clear(struct queue *queue) {
    free(queue->entries);
    free(queue->items);
}

void journal_free(struct journal *journal) {
    journal_commit(journal);
    check(journal, fdatasync(journal->descriptor) == 0 && close(journal->descriptor) == 0);
    queue_clear(&journal->records);
    for (size_t kind = 0; kind < POINT_KINDS; kind++)
        queue_clear(&journal->points[kind]);
    free(journal);
}
