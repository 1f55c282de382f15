#include "analysis/cells.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/decompose.h"
#include "base/memory.h"

static const struct figures absent = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

double bayes_risk(const struct cell *cell) {
    const double sigma = model_value(cell->model, AXIS_NOISE, &cell->position);
    return sigma * sigma;
}

static struct cell cell_of(const struct model *model, size_t index, const struct record *records, size_t trials) {
    struct cell cell = {.model = model,
                        .position = model_position(model, index),
                        .records = records,
                        .status = RECORD_OK,
                        .figures = absent,
                        .best_ridge = NAN,
                        .overfitting_cost = NAN};
    uint8_t precision = PRECISION_NONE;
    for (const struct record *record = records; record < records + trials; record++) {
        cell.trials += record->status != RECORD_MISSING;
        cell.min_norm = cell.min_norm || record->status == RECORD_MIN_NORM;
        if (record->status != RECORD_MISSING && record->precision >= precision) {
            precision = record->precision;
            cell.solver = record->solver;
        }
        if (!cell_failed(&cell) && !record_has_figures(record)) {
            cell.status = record->status;
            cell.reason = record->reason;
        }
    }
    return cell;
}

/* Only ridge 0 may lack its figures: it fails where the risk is huge, but another ridge might have been the best. */
static void compare_ridges(struct cell *cells, size_t count, size_t stride) {
    const struct cell *best = NULL, *ridgeless = NULL;
    for (const struct cell *cell = cells; cell < cells + count * stride; cell += stride) {
        const bool zero = model_value(cell->model, AXIS_RIDGE, &cell->position) == 0;
        ridgeless = zero ? cell : ridgeless;
        if (cell->status != RECORD_OK && !(zero && cell->status == RECORD_UNRESOLVED))
            return;
        if (cell->status == RECORD_OK && (!best || cell->figures.excess < best->figures.excess))
            best = cell;
    }
    for (size_t i = 0; best && count > 1 && i < count; i++) {
        cells[i * stride].best_ridge = model_value(best->model, AXIS_RIDGE, &best->position);
        cells[i * stride].overfitting_cost = ridgeless ? ridgeless->figures.risk / best->figures.risk : NAN;
    }
}

/* The cells of one (d, n) are read together, so that each fit's test points are read once for all noise levels. */
bool each_cell(const struct store *store, const struct model *model, bool decompose,
               void (*visit)(void *, const struct cell *), void *context, struct error *error) {
    const size_t trials = store->job->study.trials, slab = model_stride(model, AXIS_N),
                 fits = model_stride(model, AXIS_NOISE);
    struct record *records = allocate(slab * trials, sizeof *records);
    struct cell *cells = allocate(slab, sizeof *cells);
    bool ok = true;
    for (size_t first = 0; ok && first < model_cells(model); first += slab) {
        ok = store_read(store, model, first * trials, slab * trials, records, error);
        for (size_t i = 0; ok && i < slab; i++)
            cells[i] = cell_of(model, first + i, records + i * trials, trials);
        for (size_t i = 0; ok && decompose && i < fits; i++)
            ok = decompose_fit(store, model_fit_of(model, first + i), cells + i, slab / fits, fits, error);
        for (size_t i = 0; ok && decompose && i < slab; i++)
            if (cells[i].position.at[AXIS_RIDGE] == 0)
                compare_ridges(cells + i, model->axes[AXIS_RIDGE].count, model_stride(model, AXIS_RIDGE));
        for (size_t i = 0; ok && i < slab; i++)
            visit(context, &cells[i]);
    }
    free(cells);
    free(records);
    return ok;
}

static void count_cell(void *context, const struct cell *cell) {
    struct tally *tally = context;
    tally->cells++;
    tally->done += cell->status == RECORD_OK;
    tally->remaining += cell->status == RECORD_MISSING;
    tally->failed += cell_failed(cell);
    tally->records_done += cell->trials;
}

bool tally_model(const struct store *store, const struct model *model, struct tally *tally, struct error *error) {
    tally->records += model_cells(model) * store->job->study.trials;
    return each_cell(store, model, false, count_cell, tally, error);
}
