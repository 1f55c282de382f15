/* What the sweep asks of a learning method. */
#ifndef TEMPERED_MODELS_METHOD_H
#define TEMPERED_MODELS_METHOD_H

#include "base/group.h"
#include "base/record.h"
#include "data/data.h"
#include "models/labels.h"
#include "models/model.h"
#include "solve/stage.h"

static constexpr int NOISE_EXACT = 0;

/** A local method's training error is that of the first so many points, which are a random sample. All n would take
 * n^2. */
static constexpr int TRAINING_QUERIES = 1000;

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
    enum stage reached; /**< by all its fits, on a smaller group that handed them back; otherwise 0 */
    /** For planning only: the bits that each fit is expected to need, or nullptr. */
    const double *foreseen_bits;
};

struct position task_position(const struct task *task, size_t index);

/** The value on an axis of its last fit, which has its largest n. */
double task_largest(const struct task *task, size_t axis);

/** In regression one sheet of values at the test points serves every noise level. Each flip rate has its own. */
static inline size_t study_sheets(const struct study *study, const struct model *model) {
    return study->data.classify ? model->axes[AXIS_NOISE].count : 1;
}

/** One trial of one fit. The arrays have a value for each sheet and test point, and are nullptr if no record has
 * figures.
 */
struct outcome {
    const struct model *model;
    size_t fit, trial;
    const struct record *records; /**< one for each noise level */
    /** The prediction averaged over the noise, minus the expected label; a sheet has a column for each output. */
    const double *mean_residual;
    const double *noise_gain;  /**< the prediction's variance over that of a label */
    const double *init_spread; /**< the variance among counted draws of the method's randomness, if several */
    const struct labels *labels;
    const struct column_solution *columns; /**< for the first `width` of its columns */
    size_t width;
};

/** Called on the group's leader only. */
struct sink {
    void (*take)(void *context, const struct outcome *outcome);
    void (*rest)(void *context); /**< optional: long work may come before the next outcome */
    /** For a fit that needs a larger group, and so never called in one of all task->offer.ranks. */
    void (*hand_back)(void *context, size_t fit, size_t trial, enum stage stage);
    void *context;
    struct watcher watcher;
};

struct method {
    const char *name;
    const char *help;
    const char *kind_key;                     /**< that chooses its kind; nullptr if it has only one */
    bool has_default_kind;                    /**< the first */
    bool is_local;                            /**< it averages labels, and so has no ridge and no choice of solver */
    struct method_kind (*kind)(size_t index); /**< without a name past the last */
    /** Refuses settings that cannot work on this data. */
    bool (*check)(const struct study *study, const struct model *model, struct error *error);
    /** Whether fits that differ along `axis` belong in one task. */
    bool (*shares)(const struct study *study, const struct model *model, size_t axis);
    /** For one trial of the task. */
    struct cost (*cost)(const struct task *task, int ranks);
    /** Collective. */
    void (*run)(const struct task *task, const struct group *group, struct sink sink);

    /* For regression.h: */
    /** Without their weights. `settings` holds the cell's numbers, and its points have d coordinates. */
    struct features (*features)(const struct model *model, const struct kernel *settings, const struct source *source,
                                size_t d);
    /** For a method with randomness of its own: those weights, which the caller frees. */
    double *(*weights)(const struct model *model, const struct kernel *settings, struct stream stream, size_t init);
};

static inline bool model_has_axis(const struct model *model, size_t axis) {
    return axis != AXIS_RIDGE || !model->method->is_local;
}

/** Refuses data whose points have no coordinates of their own. */
bool method_check_points(const struct study *study, const struct model *model, struct error *error);

extern const struct method method_kernel, method_polynomial, method_random_features, method_knn, method_nadaraya_watson;

/** Ends with nullptr. */
extern const struct method *const methods[];

#endif
