/* One interface for every way of solving (K + ridge I) alpha = labels and predicting with alpha. */
#ifndef TEMPERED_SOLVE_SOLVER_H
#define TEMPERED_SOLVE_SOLVER_H

#include "base/group.h"
#include "base/record.h"
#include "data/data.h"
#include "kernels/kernel.h"

/** An error estimate takes so many right-hand sides of noise. */
enum { PROBES = 8 };

/** Kernel regression on the first n training points. `tag` is the caller's. */
struct fit {
    size_t n;
    double ridge;
    size_t tag;
};

/** A cost estimate needs only the sizes, not the arrays. */
struct system {
    const struct kernel *kernel;
    const struct sample *train, *test;
    const double *labels; /**< train->count x width, by columns */
    size_t width;
    size_t probes;          /**< the first of PROBES columns that are standard normal noise */
    bool exact;             /**< also integrate over all such noise */
    const struct fit *fits; /**< those of one ridge together, by ascending n */
    size_t fit_count;
};

/** About one column of the labels. */
struct column_solution {
    const double *prediction; /**< at each test point */
    double train_mse;
    double residual; /**< relative to the column */
    /** Rounding and the residual add about this multiple of a probe's prediction to the column's. */
    double perturbation;
};

struct solution {
    const struct fit *fit;
    enum precision precision;
    /** RECORD_OK promises that `perturbation` describes the errors; otherwise nothing below is set. */
    enum record_status status;
    struct column_solution *columns;
    /** PROBES columns, for labels that are random like the errors: the system's own, or those rescaled row by row. */
    const struct column_solution *probes;
    /** Summing a prediction adds `perturbation` times this at each test point; NULL stands for ones. */
    const double *test_scales;
    /* With system->exact, for label noise of variance 1: */
    double *noise_gain; /**< the prediction's variance at each test point */
    double train_gain;  /**< the expected train_mse */
};

/** Gets each fit's solution once, on the group's leader. Long work may follow each call. */
struct receiver {
    void (*take)(void *context, const struct solution *solutions, size_t count);
    void *context;
};

struct cost {
    double seconds;
    double bytes;     /**< on each rank */
    bool addressable; /**< within the 32-bit indices of the libraries */
    enum solver_code solver;
};

struct solver {
    enum solver_code code;
    struct cost (*cost)(const struct system *system, int ranks);
    /** Collective; all ranks pass the same system. */
    void (*solve)(const struct system *system, const struct group *group, struct receiver receiver);
};

/** Ends with NULL. */
extern const struct solver *const solvers[];

/** `forced`, or if that is NULL the solver that should be fastest. */
const struct solver *solver_choose(const struct solver *forced, const struct system *system, int ranks);

#endif
