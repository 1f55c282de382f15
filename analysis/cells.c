#include "analysis/cells.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/decompose.h"
#include "base/memory.h"

/* Records that are read at a time, unless one cell has more. */
static constexpr int BLOCK = 1 << 14;

static const struct figures absent = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

static struct cell cell_of(const struct study *study, const struct model *model, size_t index,
                           const struct record *records) {
    struct cell cell = {.model = model,
                        .position = model_position(model, index),
                        .records = records,
                        .status = RECORD_OK,
                        .figures = absent,
                        .best_ridge = NAN,
                        .overfitting_cost = NAN};
    cell.bayes_risk = noise_variance(study->data.summary.classes, model_value(model, AXIS_NOISE, &cell.position));
    enum precision precision = PRECISION_NONE;
    for (const struct record *record = records; record < records + study->trials; record++) {
        cell.trials += record->status != RECORD_MISSING;
        cell.min_norm = cell.min_norm || record->status == RECORD_MIN_NORM;
        if (record->status != RECORD_MISSING && record->precision >= precision) {
            precision = record->precision;
            cell.solver = record->solver;
        }
        if (cell_failed(&cell))
            continue;
        cell.status = record_has_figures(record) ? cell.status : record->status;
        cell.reason = cell_failed(&cell) || record->reason ? record->reason : cell.reason;
    }
    return cell;
}

/* Goes through a model's cells in order. */
struct reader {
    const struct store *store;
    const struct model *model;
    size_t room, first, count; /* cells */
    struct record *records;
};

static struct reader reader_start(const struct store *store, const struct model *model) {
    const size_t trials = store->job->study.trials, room = smaller(BLOCK / trials + 1, model_cells(model));
    return (struct reader){store, model, room, .records = allocate(room * trials, sizeof(struct record))};
}

static bool read_cell(struct reader *reader, size_t index, struct cell *cell, struct error *error) {
    const size_t trials = reader->store->job->study.trials;
    if (index >= reader->first + reader->count) {
        reader->first = index;
        reader->count = smaller(reader->room, model_cells(reader->model) - index);
        if (!store_read(reader->store, reader->model, index * trials, reader->count * trials, reader->records, error))
            return false;
    }
    *cell =
        cell_of(&reader->store->job->study, reader->model, index, reader->records + (index - reader->first) * trials);
    return true;
}

/* Of cells that differ in their ridge alone. */
struct contest {
    double best_ridge, best_excess, ridgeless_excess;
    bool called_off;
};

/* Only ridge 0 may lack its figures: it fails where the risk is huge, but another ridge might have been the best. */
static void enter(struct contest *contest, const struct cell *cell, size_t trials) {
    const double ridge = model_value(cell->model, AXIS_RIDGE, &cell->position);
    if (cell->position.at[AXIS_RIDGE] == 0)
        *contest = (struct contest){NAN, NAN, NAN, false};
    if (cell->status != RECORD_OK) {
        contest->called_off = contest->called_off || ridge != 0 || cell->status != RECORD_UNRESOLVED;
        return;
    }
    const double excess = decompose_excess(cell, trials);
    contest->ridgeless_excess = ridge == 0 ? excess : contest->ridgeless_excess;
    if (!(excess >= contest->best_excess)) {
        contest->best_ridge = ridge;
        contest->best_excess = excess;
    }
}

/* The scout reads ahead through the cells of one (d, n, noise). */
static bool compare_ridges(struct reader *scout, struct contest *contests, size_t index, struct cell *cell,
                           struct error *error) {
    const size_t level = model_stride(scout->model, AXIS_NOISE), count = model_stride(scout->model, AXIS_RIDGE);
    for (size_t i = 0; index % level == 0 && i < level; i++) {
        struct cell rival;
        if (!read_cell(scout, index + i, &rival, error))
            return false;
        enter(&contests[i % count], &rival, scout->store->job->study.trials);
    }
    const struct contest *contest = &contests[index % count];
    if (!contest->called_off) {
        cell->best_ridge = contest->best_ridge;
        cell->overfitting_cost =
            (contest->ridgeless_excess + cell->bayes_risk) / (contest->best_excess + cell->bayes_risk);
    }
    return true;
}

bool each_cell(const struct store *store, const struct model *model, bool decompose,
               void (*visit)(void *, const struct cell *), void *context, struct error *error) {
    struct reader reader = reader_start(store, model), scout = reader_start(store, model);
    struct decomposer *decomposer = decomposer_new(store, model);
    struct contest *contests = allocate(model_stride(model, AXIS_RIDGE), sizeof *contests);
    const bool compare = decompose && model->axes[AXIS_RIDGE].count > 1;
    bool ok = true;
    for (size_t index = 0, cells = model_cells(model); ok && index < cells; index++) {
        struct cell cell;
        ok = read_cell(&reader, index, &cell, error);
        if (reader.first == index)
            decomposer_refresh(decomposer);
        ok = ok && (!decompose || decompose_cell(decomposer, &cell, error)) &&
             (!compare || compare_ridges(&scout, contests, index, &cell, error));
        if (ok)
            visit(context, &cell);
    }
    free(contests);
    decomposer_free(decomposer);
    free(scout.records);
    free(reader.records);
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
