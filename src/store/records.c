/* Reading and writing records and the values at the test points. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "store/fields.h"

#define FIELD(name, meaning, codes) {#name, (meaning), offsetof(struct record, name), (codes), 1}

const struct field record_fields[FIELD_COUNT] = {
    FIELD(excess, "excess risk", nullptr),
    FIELD(excess_clean, "excess risk of the prediction averaged over label noise", nullptr),
    FIELD(variance_noise, "variance of the prediction over label noise", nullptr),
    {"variance_init", "variance of the prediction over the method's own randomness",
     offsetof(struct record, variance_init), nullptr, 3},
    FIELD(train_mse, "mean squared error against the noisy training labels", nullptr),
    {"error", "share of misclassified test points", offsetof(struct record, error), nullptr, 3},
    {"error_clean", "the same for the fit to the clean labels", offsetof(struct record, error_clean), nullptr, 3},
    FIELD(residual, "relative residual of the linear system", nullptr),
    FIELD(error_estimate, "relative numerical error of excess", nullptr),
    FIELD(seconds, "core-seconds", nullptr),
    {"iterations", "iterations of the solver", offsetof(struct record, iterations), nullptr, 2},
    FIELD(solver, "solver", solver_names),
    FIELD(precision, "working precision", precision_names),
    {"reason", "why a figure is absent", offsetof(struct record, reason), reason_names, 3},
    FIELD(status, "status", status_names),
};

static const struct shelf *shelf_of(const struct store *store, const struct model *model) {
    return &store->shelves[model - store->job->models];
}

/* XXH3 of the fields in order, seeded by the record's index. Never 0, which is the fill value. */
static uint64_t checksum_of(const struct record *record, size_t index, int format) {
    char bytes[sizeof *record];
    size_t size = 0;
    for (const struct field *field = record_fields; field < record_fields + FIELD_COUNT; field++)
        if (field->since <= format) {
            memcpy(bytes + size, (const char *)record + field->offset, field_size(field));
            size += field_size(field);
        }
    return XXH3_64bits_withSeed(bytes, size, index) | 1U;
}

static bool has_known_codes(const struct record *record) {
    for (const struct field *field = record_fields; field < record_fields + FIELD_COUNT; field++)
        for (size_t code = 0; field->codes && code <= ((const uint8_t *)record)[field->offset]; code++)
            if (!field->codes[code])
                return false;
    return true;
}

static bool unreadable(const struct store *store, const struct model *model, struct error *error) {
    return fail(error, in_file(store->path), "damaged: the results of model '%s' cannot be read", model->name);
}

bool store_read(const struct store *store, const struct model *model, size_t first, size_t count,
                struct record *records, struct error *error) {
    const struct shelf *shelf = shelf_of(store, model);
    uint64_t *checksums = allocate(count, sizeof *checksums);
    char *column = allocate(count, sizeof(double));
    bool ok = array_read(&shelf->checksum, first, count, checksums);
    for (size_t i = 0; i < count; i++)
        records[i] = record_missing;
    for (size_t f = 0; ok && f < FIELD_COUNT; f++) {
        if (record_fields[f].since > store->format)
            continue;
        const size_t size = field_size(&record_fields[f]);
        ok = array_read(&shelf->fields[f], first, count, column);
        for (size_t i = 0; i < count; i++)
            memcpy((char *)&records[i] + record_fields[f].offset, column + i * size, size);
    }
    bool known = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (checksums[i] != checksum_of(&records[i], first + i, store->format)) {
            records[i] = record_missing;
            *store->damaged += checksums[i] != 0;
        }
        known = known && has_known_codes(&records[i]);
    }
    free(column);
    free(checksums);
    if (!ok)
        return unreadable(store, model, error);
    return known || fail(error, in_file(store->path), "holds results of a later release of tempered");
}

/* Records with their indices, for a box of the datasets or, if `extent` is nullptr, for consecutive elements. */
struct parcel {
    size_t count;
    const struct record *records;
    const size_t *indices;
    const hsize_t *extent;
};

static bool write_column(const struct array *array, const struct parcel *parcel, const void *values) {
    return parcel->extent ? array_write_box(array, parcel->indices[0], parcel->extent, values)
                          : array_write(array, parcel->indices[0], parcel->count, values);
}

static bool write_part(const struct shelf *shelf, const struct parcel *parcel, enum record_part part) {
    uint64_t *column = allocate(parcel->count, sizeof *column);
    const size_t status = FIELD_COUNT - 1, end = part == RECORD_SEAL ? FIELD_COUNT : status;
    bool ok = true;
    for (size_t f = part == RECORD_SEAL ? status : 0; ok && f < end; f++) {
        const size_t size = field_size(&record_fields[f]);
        for (size_t i = 0; i < parcel->count; i++)
            memcpy((char *)column + i * size, (const char *)&parcel->records[i] + record_fields[f].offset, size);
        ok = write_column(&shelf->fields[f], parcel, column);
    }
    if (ok && part == RECORD_SEAL) {
        for (size_t i = 0; i < parcel->count; i++)
            column[i] = parcel->records[i].status == RECORD_MISSING
                            ? 0
                            : checksum_of(&parcel->records[i], parcel->indices[i], STORE_FORMAT);
        ok = write_column(&shelf->checksum, parcel, column);
    }
    free(column);
    return ok;
}

bool store_write(const struct store *store, const struct model *model, size_t first, size_t count,
                 const struct record *records) {
    size_t *indices = allocate(count, sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = first + i;
    const struct parcel parcel = {count, records, indices, nullptr};
    const struct shelf *shelf = shelf_of(store, model);
    const bool ok = write_part(shelf, &parcel, RECORD_FIGURES) && write_part(shelf, &parcel, RECORD_SEAL);
    free(indices);
    return ok;
}

static bool runs_along_ridges(const struct store *store, const struct model *model) {
    return shelf_of(store, model)->checksum.shape.chunk[0] > 0;
}

struct run_axis store_run_axis(const struct store *store, const struct model *model) {
    const size_t trials = store->job->study.trials;
    if (runs_along_ridges(store, model))
        return (struct run_axis){model_stride(model, AXIS_RIDGE) * trials, model->axes[AXIS_RIDGE].count};
    return (struct run_axis){1, model_stride(model, AXIS_NOISE) * trials};
}

bool store_write_run(const struct store *store, const struct run_of_fits *run, enum record_part part) {
    const struct model *model = run->model;
    const struct shelf *shelf = shelf_of(store, model);
    const size_t trials = store->job->study.trials, levels = model->axes[AXIS_NOISE].count, count = levels * run->count;
    const size_t step = store_run_axis(store, model).step;
    hsize_t extent[RANK_MAX];
    for (int axis = 0; axis < shelf->checksum.shape.rank; axis++)
        extent[axis] = axis == AXIS_NOISE ? levels : axis == AXIS_RIDGE ? run->count : 1;
    struct record *records = allocate(count, sizeof *records);
    size_t *indices = allocate(count, sizeof *indices);
    for (size_t level = 0, at = 0; level < levels; level++) {
        const size_t first = model_cell_of(model, run->first_row / trials, level) * trials + run->first_row % trials;
        for (size_t i = 0; i < run->count; i++, at++) {
            records[at] = run->records[i * levels + level];
            indices[at] = first + i * step;
        }
    }
    /* A chunk takes all the noise levels in one box. Otherwise each level's records are consecutive. */
    const bool boxed = runs_along_ridges(store, model);
    const size_t length = boxed ? count : run->count;
    bool ok = true;
    for (size_t at = 0; ok && at < count; at += length)
        ok = write_part(shelf, &(struct parcel){length, records + at, indices + at, boxed ? extent : nullptr}, part);
    free(indices);
    free(records);
    return ok;
}

bool store_has_points(const struct store *store, const struct model *model, enum point_kind kind) {
    return shelf_of(store, model)->points[kind].dataset > 0;
}

size_t store_sheet_length(const struct job *job, enum point_kind kind) {
    const struct data_summary *summary = &job->study.data.summary;
    return summary->test_points * (kind == POINTS_MEAN_RESIDUAL ? labels_outputs(summary->classes) : 1);
}

bool store_read_points(const struct store *store, const struct model *model, enum point_kind kind, size_t first,
                       size_t sheets, float *values, struct error *error) {
    const size_t length = store_sheet_length(store->job, kind);
    if (store_has_points(store, model, kind))
        return array_read(&shelf_of(store, model)->points[kind], first * length, sheets * length, values) ||
               unreadable(store, model, error);
    memset(values, 0, sheets * length * sizeof *values);
    return true;
}

bool store_write_points(const struct store *store, const struct model *model, enum point_kind kind, size_t first,
                        size_t sheets, const float *values) {
    const size_t length = store_sheet_length(store->job, kind);
    return !store_has_points(store, model, kind) ||
           array_write(&shelf_of(store, model)->points[kind], first * length, sheets * length, values);
}
