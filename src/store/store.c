/* Laying out, opening and closing a results file. */
#include "store/store.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"
#include "store/fields.h"
#include "store/scales.h"
#include "store/spectra.h"

#define FORMAT_NAME "tempered results"

/* The first format that has a hash of its job. */
static constexpr int HASHED_FORMAT = 3;

/* About what HDF5's own structures take for one model, and for one chunk. */
static constexpr double MODEL_OVERHEAD_BYTES = 4e4;
static constexpr double CHUNK_OVERHEAD_BYTES = 100.0;

static constexpr double PAGE_BYTES = 4096.0;

static const struct field point_fields[POINT_KINDS] = {
    [POINTS_MEAN_RESIDUAL] = {.name = "mean_residual",
                              .meaning = "prediction averaged over label noise, minus the expected label"},
    [POINTS_NOISE_GAIN] = {.name = "noise_gain",
                           .meaning = "variance of the prediction under label noise of variance 1"},
    [POINTS_INIT_SPREAD] = {.name = "init_spread",
                            .meaning = "mean squared deviation of the clean prediction among init_draws"},
};

static const struct field checksum_field = {.name = "checksum", .meaning = "of the record; 0 until it is complete"};

#define SUMMARY_FIELD(member, format) \
    {.name = #member, .offset = offsetof(struct data_summary, member), .since = (format)}
static const struct field summary_fields[] = {
    SUMMARY_FIELD(inputs, 1),     SUMMARY_FIELD(test_points, 1), SUMMARY_FIELD(has_signal, 1),
    SUMMARY_FIELD(train_hash, 1), SUMMARY_FIELD(test_hash, 1),   SUMMARY_FIELD(classes, 3),
};

static bool keeps_points(const struct job *job, const struct model *model, enum point_kind kind) {
    if (kind == POINTS_NOISE_GAIN)
        return model_has_noise(model);
    return job->study.data.summary.has_signal && (kind == POINTS_MEAN_RESIDUAL || model->init_draws > 1);
}

/* Disks give room in pages, so a shard's file saves none on short rows. */
static double points_share(double m, struct shard shard) {
    return shard.count ? fmin(1, (1 + PAGE_BYTES / (m * sizeof(float))) / (double)shard.count) : 1;
}

double store_bytes(const struct job *job, struct shard shard) {
    const double trials = (double)job->study.trials, m = (double)job->study.data.summary.test_points;
    double record = sizeof(uint64_t), bytes = spectra_bytes(job);
    for (size_t f = 0; f < FIELD_COUNT; f++)
        record += (double)field_size(&record_fields[f]);
    for (const struct model *model = job->models; model < job->models + job->model_count; model++) {
        double values = 0;
        for (enum point_kind kind = 0; kind < POINT_KINDS; kind++) {
            const double row = (double)(study_sheets(&job->study, model) * store_sheet_length(job, kind));
            values += keeps_points(job, model, kind) ? row * points_share(row, shard) : 0;
        }
        bytes += trials * ((double)model_cells(model) * record + (double)model_fits(model) * values * sizeof(float));
        const struct shape shape = shape_of_records(job, model);
        if (shape.chunk[0])
            bytes += trials * (double)model_cells(model) / (double)(shape.chunk[AXIS_NOISE] * shape.chunk[AXIS_RIDGE]) *
                     (FIELD_COUNT + 1) * CHUNK_OVERHEAD_BYTES;
        bytes += sizeof(int64_t) * (trials + m) + MODEL_OVERHEAD_BYTES;
    }
    return bytes;
}

/* The CF convention's attributes for a variable of codes. */
static bool describe_codes(hid_t dataset, const char *const *codes) {
    uint8_t values[UINT8_MAX];
    struct error meanings = {""};
    uint8_t count = 0;
    for (; codes[count]; count++) {
        values[count] = count;
        error_append(&meanings, "%s%s", count ? " " : "", codes[count]);
    }
    return hdf_put(dataset, "flag_values", H5T_NATIVE_UINT8, count, values) &&
           hdf_put_text(dataset, "flag_meanings", meanings.message);
}

/* Creates the array if it is given a fill value, and otherwise opens it. */
static bool bind_array(struct array *array, hid_t group, const struct field *field, hid_t type,
                       const struct shape *shape, const void *fill) {
    if (!fill)
        return array_open(array, group, field->name, type, shape);
    return array_create(array, group, field->name, type, shape, fill) &&
           hdf_put_text(array->dataset, "long_name", field->meaning) &&
           (!field->codes || describe_codes(array->dataset, field->codes));
}

static bool bind_shelf(const struct store *store, hid_t group, const struct model *model, bool create) {
    const struct job *job = store->job;
    struct shelf *shelf = &store->shelves[model - job->models];
    const struct shape records = shape_of_records(job, model);
    const uint64_t unsealed = 0;
    const float absent = NAN;
    bool ok =
        bind_array(&shelf->checksum, group, &checksum_field, H5T_NATIVE_UINT64, &records, create ? &unsealed : nullptr);
    for (size_t f = 0; ok && f < FIELD_COUNT; f++) {
        const struct field *field = &record_fields[f];
        ok = field->since > store->format ||
             bind_array(&shelf->fields[f], group, field, field->codes ? H5T_NATIVE_UINT8 : H5T_NATIVE_DOUBLE, &records,
                        create ? (const char *)&record_missing + field->offset : nullptr);
    }
    for (enum point_kind kind = 0; ok && kind < POINT_KINDS; kind++) {
        struct shape points = shape_of_points(job, model, kind == POINTS_MEAN_RESIDUAL);
        points.sparse = store->origin.shard.count > 0;
        ok = !keeps_points(job, model, kind) || bind_array(&shelf->points[kind], group, &point_fields[kind],
                                                           H5T_NATIVE_FLOAT, &points, create ? &absent : nullptr);
    }
    return ok;
}

bool store_put_method(hid_t object, const struct model *model) {
    const struct method *method = model->method;
    return hdf_put_text(object, "method", method->name) &&
           (!method->kind_key || hdf_put_text(object, method->kind_key, model->kind.name));
}

static bool bind_models(struct store *store, const struct job *job, bool create) {
    store->job = job;
    store->shelves = allocate(job->model_count, sizeof *store->shelves);
    bool ok = true;
    for (size_t i = 0; ok && i < job->model_count; i++) {
        const struct model *model = &job->models[i];
        const hid_t group = create ? H5Gcreate2(store->file, model->name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
                                   : H5Gopen2(store->file, model->name, H5P_DEFAULT);
        if (create)
            ok = store_put_method(group, model) && scales_write(group, job, model);
        ok = ok && bind_shelf(store, group, model, create);
        hdf_close(group);
    }
    return ok;
}

static struct store *store_new(const char *path, hid_t file) {
    struct store *store = allocate(1, sizeof *store);
    store->path = text_copy(path);
    store->file = file;
    store->format = STORE_FORMAT;
    store->damaged = allocate(1, sizeof *store->damaged);
    return store;
}

static struct store *kept_if(bool ok, struct store *store) {
    if (ok)
        return store;
    store_close(store);
    return nullptr;
}

static uint64_t hash_of(const char *text) { return XXH3_64bits(text, strlen(text)); }

static bool write_provenance(hid_t file, const struct job *job, struct origin origin) {
    char created[32], *text = job_text(job), *libraries = version_libraries();
    struct tm now;
    strftime(created, sizeof created, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(nullptr)}, &now));
    bool ok = hdf_put_text(file, "format", FORMAT_NAME) &&
              hdf_put(file, "format_version", H5T_NATIVE_INT, 0, &(int){STORE_FORMAT}) &&
              hdf_put_text(file, "version", origin.version) && hdf_put_text(file, "libraries", libraries) &&
              hdf_put_text(file, "created", created) && hdf_put_text(file, "job", text) &&
              hdf_put(file, "job_hash", H5T_NATIVE_UINT64, 0, &(uint64_t){hash_of(text)});
    if (ok && origin.shard.count)
        ok = hdf_put(file, "shard", H5T_NATIVE_UINT64, 0, &origin.shard.index) &&
             hdf_put(file, "shards", H5T_NATIVE_UINT64, 0, &origin.shard.count);
    for (size_t i = 0; ok && i < COUNT_OF(summary_fields); i++)
        ok = hdf_put(file, summary_fields[i].name, H5T_NATIVE_UINT64, 0,
                     (const char *)&job->study.data.summary + summary_fields[i].offset);
    free(libraries);
    free(text);
    return ok;
}

struct store *store_create(const char *path, const struct job *job, struct origin origin) {
    struct store *store = store_new(path, hdf_create(path));
    store->origin = (struct origin){text_copy(origin.version), origin.shard};
    return kept_if(store->file >= 0 && write_provenance(store->file, job, origin) && spectra_write(store->file, job) &&
                       bind_models(store, job, true),
                   store);
}

static bool check_format(struct store *store, struct error *error) {
    const struct place place = in_file(store->path);
    if (store->file < 0 && access(store->path, R_OK) != 0)
        return fail(error, place, "cannot read: %s", strerror(errno));
    if (store->file < 0 && H5Fis_hdf5(store->path) > 0)
        return fail(error, place, "this HDF5 file is damaged or cut short");
    char *format = hdf_get_text(store->file, "format");
    const bool ours = format && strcmp(format, FORMAT_NAME) == 0 &&
                      hdf_get_scalar(store->file, "format_version", H5T_NATIVE_INT, &store->format);
    free(format);
    if (!ours)
        return fail(error, place, "not a results file of tempered");
    return (store->format >= 1 && store->format <= STORE_FORMAT) ||
           fail(error, place, "has format %d, and this release of tempered knows formats up to %d", store->format,
                STORE_FORMAT);
}

static bool read_origin(struct store *store) {
    struct shard *shard = &store->origin.shard;
    store->origin.version = hdf_get_text(store->file, "version");
    return store->origin.version && (!hdf_get_scalar(store->file, "shards", H5T_NATIVE_UINT64, &shard->count) ||
                                     (hdf_get_scalar(store->file, "shard", H5T_NATIVE_UINT64, &shard->index) &&
                                      shard->index < shard->count && shard->count <= SHARDS_MAX));
}

static bool read_job(struct store *store, struct error *error) {
    char *text = hdf_get_text(store->file, "job");
    struct data_summary summary = {0};
    uint64_t hash = 0;
    bool ok = text && read_origin(store) &&
              (store->format < HASHED_FORMAT ||
               (hdf_get_scalar(store->file, "job_hash", H5T_NATIVE_UINT64, &hash) && hash == hash_of(text)));
    for (size_t i = 0; ok && i < COUNT_OF(summary_fields); i++)
        ok = summary_fields[i].since > store->format ||
             hdf_get_scalar(store->file, summary_fields[i].name, H5T_NATIVE_UINT64,
                            (char *)&summary + summary_fields[i].offset);
    struct error cause = {"attributes are missing or changed"};
    store->own_job = ok ? job_parse(text, "its job", &cause) : nullptr;
    free(text);
    if (!store->own_job || !job_adopt_summary(store->own_job, &summary, &cause))
        return fail(error, in_file(store->path), "damaged, or from a later release: %.1000s", cause.message);
    return (bind_models(store, store->own_job, false) && spectra_read(store->file, store->own_job)) ||
           fail(error, in_file(store->path), "damaged: its datasets do not match its job");
}

struct store *store_open(const char *path, struct error *error) {
    struct store *store = store_new(path, hdf_open(path));
    return kept_if(check_format(store, error) && read_job(store, error), store);
}

/* Open MPI makes these for shared file pointers, which are not used, and removes them only at an orderly close. */
static void remove_side_files(const char *path, MPI_Comm comm) {
    static const char *const kinds[] = {"data", "metadata"};
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char *name = text_format("%s.%s.%d", path, kinds[i], rank);
        unlink(name);
        free(name);
    }
}

struct store *store_open_shared(const char *path, const struct job *job, MPI_Comm comm) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL);
    struct store *store = store_new(path, H5Fopen(path, H5F_ACC_RDWR, access));
    hdf_close(access);
    remove_side_files(path, comm);
    if (store->file < 0 || !bind_models(store, job, false))
        die("%s: cannot open through MPI-IO; is it on a file system that all nodes share?", path);
    return store;
}

bool store_close(struct store *store) {
    if (!store)
        return true;
    for (size_t i = 0; store->shelves && i < store->job->model_count; i++) {
        struct shelf *shelf = &store->shelves[i];
        for (size_t f = 0; f < FIELD_COUNT; f++)
            array_close(&shelf->fields[f]);
        for (size_t kind = 0; kind < POINT_KINDS; kind++)
            array_close(&shelf->points[kind]);
        array_close(&shelf->checksum);
    }
    const bool ok = H5Fclose(store->file) >= 0;
    free(store->shelves);
    job_free(store->own_job);
    free((char *)store->origin.version);
    free(store->damaged);
    free(store->path);
    free(store);
    return ok;
}
