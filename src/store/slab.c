#include "store/slab.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A figure is kept unless a tighter tolerance may rule it out. A failure is kept unless another try could differ. */
static bool is_outdated(const struct slab *slab, bool same_version, const struct record *record) {
    const double tolerance = slab->job->study.tolerance, old_tolerance = slab->from->job->study.tolerance;
    if (record_has_figures(record))
        return tolerance < old_tolerance && record->error_estimate > tolerance;
    return tolerance != old_tolerance || slab->model->solver != slab->old->solver || !same_version;
}

static void lay_out(struct slab *slab, bool same_version, const struct record *old_records) {
    const size_t trials = slab->job->study.trials, old_trials = slab->from->job->study.trials;
    const size_t cells = model_stride(slab->model, AXIS_N), old_cells = model_stride(slab->old, AXIS_N);
    slab->first = job_map_cell(slab->old, slab->model, slab->old_first) / cells * cells;
    for (size_t i = 0; i < cells * trials; i++)
        slab->records[i] = record_missing;
    for (size_t i = 0; i < old_cells; i++) {
        const size_t cell = job_map_cell(slab->old, slab->model, slab->old_first + i) - slab->first;
        for (size_t t = 0; t < old_trials; t++)
            if (!is_outdated(slab, same_version, &old_records[i * old_trials + t]))
                slab->records[cell * trials + t] = old_records[i * old_trials + t];
    }
}

bool each_slab(const struct store *from, const struct job *job, const char *version, slab_visitor *visit, void *context,
               struct error *error) {
    const struct job *old = from->job;
    const bool same_version = strcmp(from->origin.version, version) == 0;
    bool ok = true;
    for (size_t i = 0; ok && i < old->model_count; i++) {
        struct slab slab = {from, job, &old->models[i], .model = job_model(job, old->models[i].name)};
        const size_t cells = model_stride(slab.old, AXIS_N), trials = old->study.trials;
        struct record *old_records = allocate(cells * trials, sizeof *old_records);
        slab.rows = model_stride(slab.model, AXIS_NOISE) * job->study.trials;
        slab.records = allocate(slab.rows * slab.model->axes[AXIS_NOISE].count, sizeof *slab.records);
        for (; ok && slab.old_first < model_cells(slab.old); slab.old_first += cells) {
            ok = store_read(from, slab.old, slab.old_first * trials, cells * trials, old_records, error);
            lay_out(&slab, same_version, old_records);
            ok = ok && visit(&slab, context, error);
        }
        free(slab.records);
        free(old_records);
    }
    return ok;
}
