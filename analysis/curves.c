#include "analysis/curves.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Records that are read at a time, unless one curve has more. */
enum { BLOCK = 1 << 18 };

struct reader {
    struct curve curve;
    double *n, *noisy, *clean, *train_mse;
};

/* One failed trial empties its cell. */
static void take_cell(struct reader *reader, size_t k, const struct record *records) {
    const size_t trials = reader->curve.trials;
    bool failed = false;
    for (size_t t = 0; t < trials; t++)
        failed = failed || (records[t].status != RECORD_MISSING && !record_has_figures(&records[t]));
    double train = 0, count = 0;
    for (size_t t = 0; t < trials; t++) {
        const bool present = !failed && record_has_figures(&records[t]);
        reader->noisy[k * trials + t] = present ? records[t].variance_noise : NAN;
        reader->clean[k * trials + t] = present ? records[t].excess_clean : NAN;
        train += present ? records[t].train_mse : 0;
        count += present;
    }
    reader->train_mse[k] = train / count;
    reader->curve.failed += failed;
}

bool each_curve(const struct store *store, const struct model *model, curve_visitor *visit, void *context,
                struct error *error) {
    const struct study *study = &store->job->study;
    const size_t points = model->axes[AXIS_N].count, trials = study->trials, slab = model_stride(model, AXIS_N);
    const size_t step = smaller(slab, BLOCK / (points * trials) + 1);
    const bool own_noise = study->data.source->support == SUPPORT_FILES;
    double *values = allocate_doubles(2 * points * (trials + 1), "a curve");
    struct reader reader = {.n = values,
                            .train_mse = values + points,
                            .noisy = values + 2 * points,
                            .clean = values + points * (trials + 2)};
    reader.curve = (struct curve){points,
                                  trials,
                                  reader.n,
                                  .noisy = reader.noisy,
                                  .clean = own_noise ? NULL : reader.clean,
                                  .train_mse = reader.train_mse,
                                  .clean_left_out = own_noise};
    for (size_t k = 0; k < points; k++)
        reader.n[k] = model->axes[AXIS_N].values[k].number;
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
            reader.curve.noise = model_value(model, AXIS_NOISE, &position);
            reader.curve.failed = 0;
            for (size_t k = 0; k < points; k++)
                take_cell(&reader, k, records + (k * count + i) * trials);
            visit(context, &position, &reader.curve);
        }
    }
    free(records);
    free(values);
    return ok;
}
