/* One interface for every way of solving (K + ridge I) alpha = labels and predicting with alpha. */
#ifndef TEMPERED_SOLVE_SOLVER_H
#define TEMPERED_SOLVE_SOLVER_H

#include "base/group.h"
#include "base/record.h"
#include "data/data.h"
#include "solve/features.h"

/** The labels have at least so many columns of noise. An error estimate may take them all. */
static constexpr int PROBES = 8;

/** An excess risk need not be known better than this share of the labels' mean square. */
static constexpr double ERROR_FLOOR = 1e-12;

/** Regression on the first n training points. `tag` is the caller's. */
struct fit {
    size_t n;
    double ridge;
    size_t tag;
    double rival;         /**< the seconds that another solver would take, past which this one should give up */
    double foreseen_bits; /**< that the planner expects it to need, or 0 */
};

/** A cost estimate needs only the sizes, not the arrays. */
struct system {
    const struct kernel *kernel; /**< nullptr for the product of the features */
    struct features features;
    const struct source *source;
    size_t unit_d; /**< so many of a point's first coordinates have length 1, but for their rounding */
    const struct sample *train, *test;
    /** train->count x width, by columns: clean labels, at least PROBES of standard normal noise, and any others. */
    const double *labels;
    size_t width;
    /** For each column, its values at the test points; nullptr for noise, whose mean square is about 1. */
    const double *const *targets;
    /** The size of each row's noise, where rows stand for the means of several; otherwise nullptr. Then the ridge is 0.
     */
    const double *noise_scales;
    double label_rounding;  /**< the error of a clean label */
    size_t draws;           /**< the columns after the first whose predictions are wanted */
    bool exact;             /**< also integrate over all such noise */
    const struct fit *fits; /**< by ascending ridge, and then n; the largest n is train->count */
    size_t fit_count;
    double tolerance;
    double dimension; /**< a guess at that of the set on which the points lie */
    double spread;    /**< of the points about their mean, where that is not about 1; otherwise 0 */
    double bytes;     /**< that a rank may use */
    bool may_round;   /**< solver_dense may work in single precision */
    int bits;         /**< the precision that solver_extended works in */
};

/** Whether the features are what is fitted, and not only a basis for the same functions. */
static inline bool has_own_features(const struct system *system) {
    return !system->kernel || system->kernel->type->linear;
}

/** Whether the fit is one of least squares, on fewer features than points. */
static inline bool is_primal(const struct system *system, const struct fit *fit) {
    return (double)fit->n > system->features.count && (fit->ridge == 0 || has_own_features(system));
}

/** How many fits from `first` on share its ridge. */
size_t ridge_run(const struct system *system, size_t first);

/** 0 if no fit has a smaller n than `limit`. */
size_t largest_n_below(const struct system *system, size_t limit);

/** About one column of the labels. */
struct column_solution {
    const double *prediction; /**< at each test point */
    double train_mse;
    double residual; /**< relative to the column */
    /** Rounding and the residual add about this multiple of a probe's prediction to the column's, */
    double perturbation;
    /** and beside that at most this much, as a root mean square over the test points. */
    double shortfall;
};

struct solution {
    const struct fit *fit;
    enum solver_code solver;
    enum precision precision;
    double iterations; /**< NaN for a direct solver */
    /** RECORD_OK promises that the columns describe their errors; otherwise nothing below is set. */
    enum record_status status;
    bool singular; /**< exactly, so that this is the limit as the ridge tends to 0 */
    size_t width;  /**< more than system->draws */
    struct column_solution *columns;
    /** PROBES columns, for labels that are random like the errors: the system's own, or those rescaled row by row.
     *  nullptr if no column has a perturbation. */
    const struct column_solution *probes;
    /** Summing a prediction adds `perturbation` times this at each test point; nullptr stands for ones. */
    const double *test_scales;
    /* With system->exact, for label noise of variance 1: */
    double *noise_gain; /**< the prediction's variance at each test point */
    double gain_error;  /**< of its mean: beside what any probes show, and 0 if the columns describe it */
    double train_gain;  /**< the expected train_mse */
};

/** Whether its predictions were summed in single precision. */
static inline bool solution_is_rounded(const struct solution *solution) {
    return solution->solver == SOLVER_DENSE && solution->precision == PRECISION_MIXED;
}

/** How far a long solve has come. */
struct headway {
    size_t n, iteration;
    double residual;
    double unsaved; /**< seconds of iterations since its state was saved */
};

/** What outlasts a solve. Called on the group's leader; a member that is nullptr is not called. */
struct watcher {
    void (*see)(void *context, const struct headway *headway);
    /** A state may be asked for by a later run. It is dropped once the next solutions are safe. */
    void (*save)(void *context, uint64_t key, const double *state, size_t count);
    double *(*load)(void *context, uint64_t key, size_t *count); /**< or nullptr; the caller frees it */
    bool (*is_ending)(void *context); /**< whether the run is about to stop, so that every step is worth saving */
    void *context;
};

struct receiver {
    /** Gets solutions, failed ones too, on the group's leader. Long work may follow each call. */
    void (*take)(void *context, const struct solution *solutions, size_t count);
    void *context;
    struct watcher watcher;
};

struct cost {
    double seconds;
    double bytes;     /**< on each rank */
    bool addressable; /**< within the 32-bit indices of the libraries */
    enum solver_code solver;
    double until_saved; /**< seconds before the first result, or 0 if the work saves its state as it goes */
};

struct solver {
    enum solver_code code;
    struct cost (*cost)(const struct system *system, int ranks);
    /** Collective; all ranks pass the same system. The receiver gets each fit once. */
    void (*solve)(const struct system *system, const struct group *group, struct receiver receiver);
};

extern const struct solver solver_dense, solver_ridge_path, solver_iterative, solver_extended;

/** Whether solver_dense works in single precision, so that a fit that fails is worth trying again without. */
bool dense_rounds(const struct system *system);

/** In the order of their stages. Ends with nullptr. */
extern const struct solver *const solvers[];

/** Some of a system's fits, on as many points as they need. It points into itself. */
struct subsystem {
    struct system system;
    struct sample train;
    double *own_labels;
};

/** Without labels, for a cost; and with them, until subsystem_clear. */
void subsystem_outline(struct subsystem *part, const struct system *system, const struct fit *fits, size_t count);
void subsystem_start(struct subsystem *part, const struct system *system, const struct fit *fits, size_t count);
void subsystem_clear(struct subsystem *part);

#endif
