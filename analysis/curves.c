#include "analysis/curves.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Records that are read at a time, unless one curve has more. */
static constexpr int BLOCK = 1 << 18;

/* `records` has a row for each n, `stride` apart. */
static void visit_curve(const struct study *study, const struct model *model, const struct position *position,
                        const struct record *records, size_t stride, curve_visitor *visit, void *context) {
    const struct setting *ns = &model->axes[AXIS_N];
    const size_t classes = study->data.summary.classes;
    const double level = model_value(model, AXIS_NOISE, position);
    struct curve curve = {ns->count,
                          study->trials,
                          allocate(ns->count, sizeof(double)),
                          classes ? sqrt(noise_variance(classes, level)) : level,
                          .test_points = study->data.summary.test_points,
                          .clean_left_out = study->data.source->support == SUPPORT_FILES,
                          .flip_rate = level,
                          .chance = classes ? noise_chance(classes) : 0,
                          .exact = study->noise_draws == NOISE_EXACT};
    curve_allocate(&curve, classes || !curve.clean_left_out, true);
    for (size_t k = 0; k < curve.points; k++) {
        curve.n[k] = ns->values[k].number;
        for (size_t t = 0; t < curve.trials; t++) {
            const struct record *record = &records[k * stride + t];
            curve.unfinished = curve.unfinished || record->status == RECORD_MISSING;
            if (record->status != RECORD_MISSING && classes)
                curve_set(&curve, k, t, record->error - record->error_clean, record->error_clean, record->train_mse);
            else if (record->status != RECORD_MISSING)
                curve_set(&curve, k, t,
                          model->init_draws > 1 ? record->excess - record->excess_clean : record->variance_noise,
                          record->excess_clean, record->train_mse);
        }
    }
    visit(context, position, &curve);
    curve_clear(&curve);
}

bool each_curve(const struct store *store, const struct model *model, curve_visitor *visit, void *context,
                struct error *error) {
    const struct study *study = &store->job->study;
    const size_t points = model->axes[AXIS_N].count, trials = study->trials, slab = model_stride(model, AXIS_N);
    const size_t step = smaller(slab, BLOCK / (points * trials) + 1);
    struct record *records = allocate(points * step * trials, sizeof *records);
    bool ok = true;
    for (size_t done = 0, count = 0; ok && done < model_cells(model) / points; done += count) {
        const size_t first = done / slab * slab * points + done % slab;
        count = smaller(step, slab - done % slab);
        for (size_t k = 0; ok && k < points; k++)
            ok = store_read(store, model, (first + k * slab) * trials, count * trials, records + k * count * trials,
                            error);
        for (size_t i = 0; ok && i < count; i++) {
            const struct position position = model_position(model, first + i);
            visit_curve(study, model, &position, records + i * trials, count * trials, visit, context);
        }
    }
    free(records);
    return ok;
}
