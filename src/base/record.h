/* The result of one trial of one cell. */
#ifndef TEMPERED_BASE_RECORD_H
#define TEMPERED_BASE_RECORD_H

#include <stdint.h>

/* These codes are stored in results files: append, never renumber. */
enum record_status : uint8_t {
    RECORD_MISSING,
    RECORD_OK,
    RECORD_UNRESOLVED,
    RECORD_NOT_FINITE,
    RECORD_UNCONVERGED,
    RECORD_MIN_NORM
};
enum solver_code : uint8_t {
    SOLVER_NONE,
    SOLVER_DENSE,
    SOLVER_RIDGE_PATH,
    SOLVER_ITERATIVE,
    SOLVER_EXTENDED,
    SOLVER_TREE,
    SOLVER_ALL_PAIRS
};
enum precision : uint8_t { PRECISION_NONE, PRECISION_DOUBLE, PRECISION_MIXED, PRECISION_PAIR, PRECISION_MULTI };
enum reason : uint8_t {
    REASON_NONE,
    REASON_FORCED_SOLVER,
    REASON_FORMULA,
    REASON_PRECISION,
    REASON_MEMORY,
    REASON_LABELS,
    REASON_UNDERFLOW,
    REASON_WEIGHTS,
    REASON_VANISHING
};

/** The names of the codes above; each list ends with nullptr. */
extern const char *const status_names[], *const solver_names[], *const precision_names[], *const reason_names[];

/** The reasons as users are told them. */
extern const char *const reason_texts[];

/** A figure that is absent is NaN. */
struct record {
    double excess;
    double excess_clean; /**< that of the prediction averaged over the label noise */
    double variance_noise;
    double variance_init; /**< with one counted draw of a method's randomness, an estimate that `excess_clean` holds */
    double train_mse;
    double error, error_clean; /**< the 0-1 error in classification, and that of the fit to the clean labels */
    double residual;           /**< of the linear system, relative to its right-hand side */
    double error_estimate;     /**< of `excess`, relative */
    double seconds;            /**< core-seconds */
    double iterations;
    enum solver_code solver;
    enum precision precision;
    enum reason reason; /**< why nothing more was tried for a figure */
    enum record_status status;
};

extern const struct record record_missing;

static inline bool record_has_figures(const struct record *record) {
    return record->status == RECORD_OK || record->status == RECORD_MIN_NORM;
}

#endif
