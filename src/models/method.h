/* What the sweep asks of a learning method. */
#ifndef TEMPERED_MODELS_METHOD_H
#define TEMPERED_MODELS_METHOD_H

#include "base/group.h"
#include "base/record.h"
#include "data/data.h"
#include "models/model.h"

enum { NOISE_EXACT = 0 };

/** What all models of a job share. */
struct study {
    size_t trials;
    size_t noise_draws; /**< or NOISE_EXACT */
    double tolerance;
    struct data data;
};

/** What the machine offers a task. */
struct offer {
    double bytes; /**< on each rank */
    int ranks;
};

/** Fits of one model that share work, in each of a run of trials. They differ only along the method's shared axes. */
struct task {
    const struct study *study;
    const struct model *model;
    size_t first_trial, trials;
    const size_t *fits;
    size_t fit_count;
    struct offer offer;
    bool handed_back; /**< by a smaller group */
};

/** One trial of one fit. The arrays have a value for each test point, and are NULL if no record has figures. */
struct outcome {
    const struct model *model;
    size_t fit, trial;
    const struct record *records; /**< one for each noise level */
    const double *mean_residual;  /**< the prediction averaged over the noise, minus the clean label */
    const double *noise_gain;     /**< the prediction's variance under noise 1 */
    /** The predictions from the clean labels, and then from each draw of noise 1 alone. */
    const struct column_solution *columns;
};

/** Called on the group's leader only. */
struct sink {
    void (*take)(void *context, const struct outcome *outcome);
    void (*rest)(void *context); /**< optional: long work may come before the next outcome */
    /** For a fit that needs a larger group, and so never called in one of all task->offer.ranks. */
    void (*hand_back)(void *context, size_t fit, size_t trial);
    void *context;
    struct watcher watcher;
};

struct method {
    const char *name;
    const char *help;
    /** Refuses settings that cannot work on this data. */
    bool (*check)(const struct study *study, const struct model *model, struct error *error);
    /** Whether fits that differ along `axis` belong in one task. */
    bool (*shares)(const struct study *study, const struct model *model, size_t axis);
    /** For one trial of the task. */
    struct cost (*cost)(const struct task *task, int ranks);
    /** Collective. */
    void (*run)(const struct task *task, const struct group *group, struct sink sink);
};

/** Ends with NULL. */
extern const struct method *const methods[];

#endif
