/* A learning curve: each trial's excess risk at each n. */
#ifndef TEMPERED_ANALYSIS_CURVE_H
#define TEMPERED_ANALYSIS_CURVE_H

#include <stdbool.h>
#include <stddef.h>

/** Arrays of values have a row of trials for each n, and NaN for what is absent. */
struct curve {
    size_t points, trials;
    const double *n; /**< ascending */
    double noise;    /**< NaN if it is not known */
    /** The excess that the noise adds. Where the excess is not split, all of it. */
    const double *noisy;
    const double *clean;     /**< the rest of the excess, or NULL */
    const double *train_mse; /**< a mean for each n, or NULL */
    bool clean_left_out;     /**< the labels have noise of their own, so only `noisy` is judged */
    size_t failed;           /**< how many n have a trial that failed; their rows are absent */
};

#endif
