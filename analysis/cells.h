/* A results file, cell by cell. */
#ifndef TEMPERED_ANALYSIS_CELLS_H
#define TEMPERED_ANALYSIS_CELLS_H

#include "store/store.h"

/** Means over a cell's finished trials. What is absent is NaN. */
struct figures {
    double risk, excess, excess_se, excess_median;
    double bias2, variance, variance_data, variance_noise, variance_init;
    double train_mse, error;
};

struct cell {
    const struct model *model;
    struct position position;
    double bayes_risk;            /**< that no method can beat */
    const struct record *records; /**< one for each of the job's trials */
    size_t trials;                /**< that are not missing */
    /** The first failure if there is one; otherwise RECORD_MISSING until every trial is there. */
    enum record_status status;
    enum reason reason;      /**< of that failure, or of an absent `error` */
    bool min_norm;           /**< some trial's system was singular */
    bool unstable;           /**< a few trials carry the mean */
    bool points_differ;      /**< from the records, so that there is no split into bias and variance */
    enum solver_code solver; /**< of the trial that took the highest precision */
    struct figures figures;
    /** Among the cells that differ from this one in their ridge alone: the ridge of the least risk, and the risk at
     * ridge 0 over that. */
    double best_ridge, overfitting_cost;
};

static inline bool cell_failed(const struct cell *cell) {
    return cell->status != RECORD_OK && cell->status != RECORD_MISSING;
}

/** Visits a model's cells in order. Only with `decompose` are the values at the test points read and the figures set.
 */
bool each_cell(const struct store *store, const struct model *model, bool decompose,
               void (*visit)(void *, const struct cell *), void *context, struct error *error);

struct tally {
    size_t cells, done, remaining, failed;
    size_t records, records_done;
};

/** Adds a model's cells to the tally. */
bool tally_model(const struct store *store, const struct model *model, struct tally *tally, struct error *error);

#endif
