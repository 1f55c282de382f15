#include "store/carry.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "store/slab.h"

/* Values at test points that are copied at a time. */
static constexpr int BLOCK = 1 << 18;

struct carry {
    const struct store *to;
    const struct output *output;
    float *values; /* for `step` rows */
    size_t step;
};

/* An excess near 0 is known only to within its own estimate, which may then be far above the tolerance. */
static bool contradict(const struct record *a, const struct record *b, double tolerance) {
    const double allowed = fmax(tolerance, fmax(a->error_estimate, b->error_estimate));
    return record_has_figures(a) && record_has_figures(b) &&
           fabs(a->excess - b->excess) > 2 * allowed * fmax(a->excess, b->excess) + ERROR_FLOOR;
}

static bool check_agreement(const struct slab *slab, const struct record *held, size_t count, struct error *error) {
    const size_t trials = slab->job->study.trials;
    for (size_t i = 0; i < count; i++)
        if (contradict(&slab->records[i], &held[i], slab->job->study.tolerance)) {
            const struct position position = model_position(slab->model, slab->first + i / trials);
            error_set(error, in_file(slab->from->path), "disagrees with an earlier file: model '%s' at ",
                      slab->model->name);
            for (size_t axis = 0; axis < slab->model->axis_count; axis++)
                if (slab->model->axes[axis].listed)
                    error_append(error, "%s = %.12g, ", slab->model->axes[axis].param->name,
                                 model_value(slab->model, axis, &position));
            error_append(error, "trial %zu has the excess %.6g here, and %.6g there", i % trials,
                         slab->records[i].excess, held[i].excess);
            return false;
        }
    return true;
}

static int worth(const struct record *record) {
    return (record->status != RECORD_MISSING) + record_has_figures(record);
}

/* All noise levels of a row come from one file, since they share its values at the test points. */
static bool take_if_better(const struct slab *slab, size_t row, struct record *held) {
    const size_t end = slab->rows * slab->model->axes[AXIS_NOISE].count;
    int gain = 0;
    for (size_t at = row; at < end; at += slab->rows)
        gain += worth(&slab->records[at]) - worth(&held[at]);
    for (size_t at = row; gain > 0 && at < end; at += slab->rows)
        held[at] = slab->records[at];
    return gain > 0;
}

static bool copy_sheets(const struct carry *carry, const struct slab *slab, size_t from, size_t to, size_t sheets,
                        struct error *error) {
    bool ok = true;
    for (enum point_kind kind = 0; ok && sheets > 0 && kind < POINT_KINDS; kind++)
        if (store_has_points(slab->from, slab->old, kind))
            ok = store_read_points(slab->from, slab->old, kind, from, sheets, carry->values, error) &&
                 (store_write_points(carry->to, slab->model, kind, to, sheets, carry->values) ||
                  output_failed(carry->output, error));
    return ok;
}

/* Where flip rates were added, the old ones have new places in a row. */
static bool copy_rows(const struct carry *carry, const struct slab *slab, size_t from, size_t to, size_t rows,
                      struct error *error) {
    const size_t old = study_sheets(&slab->job->study, slab->old),
                 sheets = study_sheets(&slab->job->study, slab->model);
    if (old == sheets)
        return copy_sheets(carry, slab, from * sheets, to * sheets, rows * sheets, error);
    bool ok = true;
    for (size_t at = 0, level = 0; ok && at < rows * old; at++) {
        setting_find(&slab->model->axes[AXIS_NOISE], &slab->old->axes[AXIS_NOISE].values[at % old], &level);
        ok = copy_sheets(carry, slab, from * old + at, (to + at / old) * sheets + level, 1, error);
    }
    return ok;
}

/* Rows that are neighbours in both files are copied together. Counts those that it takes. */
static bool take_rows(const struct carry *carry, const struct slab *slab, struct record *held, size_t *taken,
                      struct error *error) {
    const size_t trials = slab->job->study.trials, old_trials = slab->from->job->study.trials;
    const size_t first = model_fit_of(slab->model, slab->first) * trials;
    size_t from = 0, to = 0, rows = 0;
    bool ok = true;
    for (size_t cell = slab->old_first; ok && cell < slab->old_first + model_stride(slab->old, AXIS_NOISE); cell++) {
        const size_t old_row = model_fit_of(slab->old, cell) * old_trials;
        const size_t row = model_fit_of(slab->model, job_map_cell(slab->old, slab->model, cell)) * trials;
        for (size_t t = 0; ok && t < old_trials; t++) {
            if (!take_if_better(slab, row + t - first, held))
                continue;
            if (rows == carry->step || old_row + t != from + rows || row + t != to + rows) {
                ok = copy_rows(carry, slab, from, to, rows, error);
                from = old_row + t;
                to = row + t;
                rows = 0;
            }
            rows++;
            ++*taken;
        }
    }
    return ok && copy_rows(carry, slab, from, to, rows, error);
}

static bool carry_slab(const struct slab *slab, void *context, struct error *error) {
    const struct carry *carry = context;
    const size_t first = slab->first * slab->job->study.trials,
                 count = slab->rows * slab->model->axes[AXIS_NOISE].count;
    struct record *held = allocate(count, sizeof *held);
    size_t taken = 0;
    const bool ok =
        store_read(carry->to, slab->model, first, count, held, error) && check_agreement(slab, held, count, error) &&
        take_rows(carry, slab, held, &taken, error) &&
        (taken == 0 || store_write(carry->to, slab->model, first, count, held) || output_failed(carry->output, error));
    free(held);
    return ok;
}

bool carry_results(const struct store *from, const struct store *to, const struct output *output, struct error *error) {
    const size_t row =
                     study_sheets(&to->job->study, to->job->models) * store_sheet_length(to->job, POINTS_MEAN_RESIDUAL),
                 step = BLOCK / row + 1;
    struct carry carry = {to, output, allocate(step * row, sizeof(float)), step};
    const bool ok = each_slab(from, to->job, to->origin.version, carry_slab, &carry, error);
    free(carry.values);
    return ok;
}
