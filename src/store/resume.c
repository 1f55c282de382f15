#include "store/resume.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/version.h"

/* Records, or values at test points, that are handled at a time. */
enum { BLOCK = 1 << 18 };

/* Records of one cell of the old file, and where they belong in the new job. */
struct stretch {
    const struct model *old, *model;
    size_t old_cell, cell, trial, count;
    const struct record *records;
};

typedef bool visitor(const struct resume *resume, const struct stretch *stretch, void *context, struct error *error);

/* A figure is kept unless a tighter tolerance may rule it out. A failure is kept unless another try could differ. */
static void drop_outdated(const struct resume *resume, const struct stretch *stretch, struct record *records,
                          size_t count) {
    const double tolerance = resume->job->study.tolerance, old_tolerance = resume->old->job->study.tolerance;
    const bool retry = tolerance != old_tolerance || stretch->model->solver != stretch->old->solver ||
                       strcmp(resume->old->version, version_of_program) != 0;
    for (size_t i = 0; i < count; i++)
        if (record_has_figures(&records[i]) ? tolerance < old_tolerance && records[i].error_estimate > tolerance
                                            : retry)
            records[i] = record_missing;
}

/* In the order of the old file. */
static bool each_stretch(const struct resume *resume, visitor *visit, void *context, struct error *error) {
    const struct job *old = resume->old->job;
    const size_t trials = old->study.trials;
    struct record *records = allocate(BLOCK, sizeof *records);
    bool ok = true;
    for (size_t i = 0; ok && i < old->model_count; i++) {
        struct stretch stretch = {.old = &old->models[i], .model = job_model(resume->job, old->models[i].name)};
        const size_t total = model_cells(stretch.old) * trials;
        for (size_t first = 0; ok && first < total; first += BLOCK) {
            const size_t count = smaller(BLOCK, total - first);
            ok = store_read(resume->old, stretch.old, first, count, records, error);
            drop_outdated(resume, &stretch, records, count);
            for (size_t at = 0; ok && at < count; at += stretch.count) {
                stretch.cell = job_map_cell(stretch.old, stretch.model, stretch.old_cell);
                stretch.count = smaller(trials - stretch.trial, count - at);
                stretch.records = records + at;
                ok = visit(resume, &stretch, context, error);
                stretch.trial += stretch.count;
                if (stretch.trial == trials) {
                    stretch.trial = 0;
                    stretch.old_cell++;
                }
            }
        }
    }
    free(records);
    return ok;
}

static bool is_first_level(const struct model *model, size_t cell) {
    return model_position(model, cell).at[AXIS_NOISE] == 0;
}

/* A fit's first noise level comes first and sets its bits; any later level can clear them. */
static bool mark_done(const struct resume *resume, const struct stretch *stretch, void *context, struct error *error) {
    (void)context;
    (void)error;
    if (stretch->model->axes[AXIS_NOISE].count != stretch->old->axes[AXIS_NOISE].count)
        return true;
    uint8_t *bits = resume->done[stretch->model - resume->job->models];
    const size_t first = model_fit_of(stretch->model, stretch->cell) * resume->job->study.trials + stretch->trial;
    const bool first_level = is_first_level(stretch->model, stretch->cell);
    for (size_t i = 0; i < stretch->count; i++) {
        const uint8_t bit = (uint8_t)(1U << (first + i) % 8);
        if (stretch->records[i].status == RECORD_MISSING)
            bits[(first + i) / 8] &= (uint8_t)~bit;
        else if (first_level)
            bits[(first + i) / 8] |= bit;
    }
    return true;
}

bool resume_is_done(const struct resume *resume, const struct model *model, size_t fit, size_t trial) {
    const size_t index = fit * resume->job->study.trials + trial;
    return resume->done[model - resume->job->models][index / 8] & 1U << index % 8;
}

static bool compare_jobs(struct resume *resume, struct error *error) {
    error_set(error, in_file(resume->output->path), "holds results that are not part of this job: ");
    if (!job_extends(resume->job, resume->old->job, error)) {
        error_append(error, "; name another file with -o");
        return false;
    }
    char *text = job_text(resume->job), *old_text = job_text(resume->old->job);
    resume->unchanged = strcmp(text, old_text) == 0 && strcmp(resume->old->version, version_of_program) == 0;
    free(text);
    free(old_text);
    return true;
}

struct resume *resume_survey(const struct output *output, const struct job *job, struct error *error) {
    struct resume *resume = allocate(1, sizeof *resume);
    *resume = (struct resume){.job = job, .output = output, .done = allocate(job->model_count, sizeof *resume->done)};
    for (size_t i = 0; i < job->model_count; i++)
        resume->done[i] = allocate(model_fits(&job->models[i]) * job->study.trials / 8 + 1, 1);
    bool ok = true;
    if (output_exists(output)) {
        resume->old = store_open(output->path, error);
        ok = resume->old && compare_jobs(resume, error) && each_stretch(resume, mark_done, NULL, error);
    }
    if (ok && (resume->unchanged || output_has_room(output, store_bytes(job), error)))
        return resume;
    resume_free(resume);
    return NULL;
}

void resume_free(struct resume *resume) {
    if (!resume)
        return;
    for (size_t i = 0; i < resume->job->model_count; i++)
        free(resume->done[i]);
    free(resume->done);
    store_close(resume->old);
    free(resume);
}

static bool copy_points(const struct resume *resume, const struct stretch *stretch, const struct store *store,
                        enum point_kind kind, struct error *error) {
    const size_t m = resume->job->study.data.summary.test_points, step = smaller(BLOCK / m + 1, stretch->count);
    const size_t from = model_fit_of(stretch->old, stretch->old_cell) * resume->old->job->study.trials + stretch->trial;
    const size_t to = model_fit_of(stretch->model, stretch->cell) * resume->job->study.trials + stretch->trial;
    float *values = allocate(step * m, sizeof *values);
    bool ok = true;
    for (size_t at = 0; ok && at < stretch->count; at += step) {
        const size_t rows = smaller(step, stretch->count - at);
        ok = store_read_points(resume->old, stretch->old, kind, from + at, rows, values, error) &&
             (store_write_points(store, stretch->model, kind, to + at, rows, values) ||
              output_failed(resume->output, error));
    }
    free(values);
    return ok;
}

static bool copy_stretch(const struct resume *resume, const struct stretch *stretch, void *store, struct error *error) {
    for (enum point_kind kind = 0; kind < POINT_KINDS && is_first_level(stretch->old, stretch->old_cell); kind++)
        if (store_has_points(resume->old, stretch->old, kind) && !copy_points(resume, stretch, store, kind, error))
            return false;
    const size_t first = stretch->cell * resume->job->study.trials + stretch->trial;
    return (store_write(store, stretch->model, first, stretch->count, stretch->records) &&
            store_seal(store, stretch->model, first, stretch->count, stretch->records)) ||
           output_failed(resume->output, error);
}

bool resume_prepare(const struct resume *resume, struct error *error) {
    if (resume->unchanged)
        return true;
    struct store *store = store_create(resume->output->temporary, resume->job);
    if (store && resume->old && !each_stretch(resume, copy_stretch, store, error)) {
        store_close(store);
        return false;
    }
    return store && store_close(store) ? output_publish(resume->output, error) : output_failed(resume->output, error);
}
