#include "store/ledger.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/slab.h"

struct ledger {
    const struct job *job;
    bool any;
    uint8_t *bits[]; /* for each model, by rows */
};

static size_t rows_of(const struct ledger *ledger, const struct model *model) {
    return model_fits(model) * ledger->job->study.trials;
}

struct ledger *ledger_new(const struct job *job) {
    struct ledger *ledger = allocate(1, sizeof *ledger + job->model_count * sizeof *ledger->bits);
    ledger->job = job;
    for (size_t i = 0; i < job->model_count; i++)
        ledger->bits[i] = allocate(rows_of(ledger, &job->models[i]) / 8 + 1, 1);
    return ledger;
}

void ledger_free(struct ledger *ledger) {
    for (size_t i = 0; ledger && i < ledger->job->model_count; i++)
        free(ledger->bits[i]);
    free(ledger);
}

bool ledger_is_empty(const struct ledger *ledger) { return !ledger->any; }

bool ledger_has(const struct ledger *ledger, const struct model *model, size_t fit, size_t trial) {
    const size_t row = fit * ledger->job->study.trials + trial;
    return ledger->bits[model - ledger->job->models][row / 8] & 1U << row % 8;
}

static void add(struct ledger *ledger, const struct model *model, size_t row) {
    ledger->bits[model - ledger->job->models][row / 8] |= (uint8_t)(1U << row % 8);
    ledger->any = true;
}

void ledger_add_others(struct ledger *ledger, struct shard shard) {
    const struct job *job = ledger->job;
    if (shard.count == 0)
        return;
    struct deal *deal = deal_new(job, shard.count);
    for (const struct model *model = job->models; model < job->models + job->model_count; model++)
        for (size_t row = 0, rows = rows_of(ledger, model); row < rows; row++)
            if (deal_shard(deal, model, row / job->study.trials, row % job->study.trials) != shard.index)
                add(ledger, model, row);
    deal_free(deal);
}

static bool add_slab(const struct slab *slab, void *ledger, struct error *) {
    const size_t first = model_fit_of(slab->model, slab->first) * slab->job->study.trials;
    for (size_t i = 0; i < slab->rows; i++) {
        bool done = true;
        for (size_t level = 0; level < slab->model->axes[AXIS_NOISE].count; level++)
            done = done && slab->records[level * slab->rows + i].status != RECORD_MISSING;
        if (done)
            add(ledger, slab->model, first + i);
    }
    return true;
}

bool ledger_add_file(struct ledger *ledger, const struct store *from, const char *version, struct error *error) {
    return each_slab(from, ledger->job, version, add_slab, ledger, error);
}

void ledger_count_missing(const struct ledger *ledger, size_t shards, size_t *missing) {
    const struct job *job = ledger->job;
    const size_t trials = job->study.trials;
    struct deal *deal = deal_new(job, shards);
    for (const struct model *model = job->models; model < job->models + job->model_count; model++)
        for (size_t row = 0, rows = rows_of(ledger, model); row < rows; row++)
            if (!ledger_has(ledger, model, row / trials, row % trials))
                missing[deal_shard(deal, model, row / trials, row % trials)]++;
    deal_free(deal);
}
