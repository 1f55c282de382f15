#include "store/resume.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/version.h"

/* Values at test points that are copied at a time. */
enum { BLOCK = 1 << 18 };

/* The cells of one (d, n), which are consecutive in the old file and in the new job. */
struct slab {
    const struct model *old, *model;
    size_t old_first, first; /* cells */
    struct record *records;  /* what the old file has for them, laid out for the new job */
};

typedef bool visitor(const struct resume *resume, const struct slab *slab, void *context, struct error *error);

/* A figure is kept unless a tighter tolerance may rule it out. A failure is kept unless another try could differ. */
static bool is_outdated(const struct resume *resume, const struct slab *slab, const struct record *record) {
    const double tolerance = resume->job->study.tolerance, old_tolerance = resume->old->job->study.tolerance;
    if (record_has_figures(record))
        return tolerance < old_tolerance && record->error_estimate > tolerance;
    return tolerance != old_tolerance || slab->model->solver != slab->old->solver ||
           strcmp(resume->old->version, version_of_program) != 0;
}

static void carry_over(const struct resume *resume, struct slab *slab, const struct record *old_records) {
    const size_t trials = resume->job->study.trials, old_trials = resume->old->job->study.trials;
    const size_t cells = model_stride(slab->model, AXIS_N), old_cells = model_stride(slab->old, AXIS_N);
    slab->first = job_map_cell(slab->old, slab->model, slab->old_first) / cells * cells;
    for (size_t i = 0; i < cells * trials; i++)
        slab->records[i] = record_missing;
    for (size_t i = 0; i < old_cells; i++) {
        const size_t cell = job_map_cell(slab->old, slab->model, slab->old_first + i) - slab->first;
        for (size_t t = 0; t < old_trials; t++)
            if (!is_outdated(resume, slab, &old_records[i * old_trials + t]))
                slab->records[cell * trials + t] = old_records[i * old_trials + t];
    }
}

static bool each_slab(const struct resume *resume, visitor *visit, void *context, struct error *error) {
    const struct job *old = resume->old->job;
    bool ok = true;
    for (size_t i = 0; ok && i < old->model_count; i++) {
        struct slab slab = {.old = &old->models[i], .model = job_model(resume->job, old->models[i].name)};
        const size_t cells = model_stride(slab.old, AXIS_N), trials = old->study.trials;
        struct record *old_records = allocate(cells * trials, sizeof *old_records);
        slab.records = allocate(model_stride(slab.model, AXIS_N) * resume->job->study.trials, sizeof *slab.records);
        for (; ok && slab.old_first < model_cells(slab.old); slab.old_first += cells) {
            ok = store_read(resume->old, slab.old, slab.old_first * trials, cells * trials, old_records, error);
            carry_over(resume, &slab, old_records);
            ok = ok && visit(resume, &slab, context, error);
        }
        free(slab.records);
        free(old_records);
    }
    return ok;
}

static bool mark_done(const struct resume *resume, const struct slab *slab, void *context, struct error *error) {
    (void)context;
    (void)error;
    const size_t trials = resume->job->study.trials, rows = model_stride(slab->model, AXIS_NOISE) * trials;
    const size_t first = model_fit_of(slab->model, slab->first) * trials;
    uint8_t *bits = resume->done[slab->model - resume->job->models];
    for (size_t i = 0; i < rows; i++) {
        bool done = true;
        for (size_t level = 0; level < slab->model->axes[AXIS_NOISE].count; level++)
            done = done && slab->records[level * rows + i].status != RECORD_MISSING;
        bits[(first + i) / 8] |= (uint8_t)((unsigned)done << (first + i) % 8);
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
    resume->unchanged = resume->old->format == STORE_FORMAT && strcmp(text, old_text) == 0 &&
                        strcmp(resume->old->version, version_of_program) == 0;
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
        ok = resume->old && compare_jobs(resume, error) && each_slab(resume, mark_done, NULL, error);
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

static bool copy_points(const struct resume *resume, const struct slab *slab, const struct store *store,
                        enum point_kind kind, struct error *error) {
    const size_t m = resume->job->study.data.summary.test_points, trials = resume->old->job->study.trials;
    const size_t step = smaller(BLOCK / m + 1, trials);
    float *values = allocate(step * m, sizeof *values);
    bool ok = true;
    for (size_t cell = slab->old_first; ok && cell < slab->old_first + model_stride(slab->old, AXIS_NOISE); cell++) {
        const size_t from = model_fit_of(slab->old, cell) * trials;
        const size_t to =
            model_fit_of(slab->model, job_map_cell(slab->old, slab->model, cell)) * resume->job->study.trials;
        for (size_t at = 0; ok && at < trials; at += step) {
            const size_t rows = smaller(step, trials - at);
            ok = store_read_points(resume->old, slab->old, kind, from + at, rows, values, error) &&
                 (store_write_points(store, slab->model, kind, to + at, rows, values) ||
                  output_failed(resume->output, error));
        }
    }
    free(values);
    return ok;
}

static bool copy_slab(const struct resume *resume, const struct slab *slab, void *store, struct error *error) {
    for (enum point_kind kind = 0; kind < POINT_KINDS; kind++)
        if (store_has_points(resume->old, slab->old, kind) && !copy_points(resume, slab, store, kind, error))
            return false;
    const size_t trials = resume->job->study.trials;
    return store_write(store, slab->model, slab->first * trials, model_stride(slab->model, AXIS_N) * trials,
                       slab->records) ||
           output_failed(resume->output, error);
}

bool resume_prepare(const struct resume *resume, struct error *error) {
    if (resume->unchanged)
        return true;
    struct store *store = store_create(resume->output->temporary, resume->job);
    if (store && resume->old && !each_slab(resume, copy_slab, store, error)) {
        store_close(store);
        return false;
    }
    return store && store_close(store) ? output_publish(resume->output, error) : output_failed(resume->output, error);
}
