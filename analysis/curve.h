/* A learning curve: each trial's excess risk at each n. */
#ifndef TEMPERED_ANALYSIS_CURVE_H
#define TEMPERED_ANALYSIS_CURVE_H

#include <stddef.h>

/** A mean over trials is unstable if its logarithm is this far above the median's. */
static constexpr double SKEWED = 0.25;

/** Arrays of values have a row of trials for each n, and NaN for what is absent. */
struct curve {
    size_t points, trials;
    double *n;                /**< ascending */
    double noise;             /**< NaN if it is not known */
    double *noisy;            /**< the excess that the noise adds; where the excess is not split, all of it */
    double *clean;            /**< the rest of the excess, or nullptr */
    double *train_mse;        /**< or nullptr */
    bool *failed;             /**< for each n */
    size_t test_points;       /**< 0 for another program's curve, whose training error may be mere rounding */
    bool unfinished;          /**< more trials are to come */
    bool clean_left_out;      /**< the labels have noise of their own, so only `noisy` is judged */
    double flip_rate, chance; /**< in classification; the second is the error of a guess */
    bool exact;               /**< and then there are no errors */
};

/** In classification `noisy` is the error that the flips add, `clean` is the rest, and `noise` is a label's deviation.
 */
static inline bool curve_is_of_errors(const struct curve *curve) { return curve->chance > 0; }

/** Gives a curve its arrays of values, all absent. */
void curve_allocate(struct curve *curve, bool clean, bool train_mse);

/** Frees those, and `n`. */
void curve_clear(struct curve *curve);

/** A fit without an excess has failed, and that empties its n: the mean of the survivors would be biased. */
void curve_set(struct curve *curve, size_t point, size_t trial, double noisy, double clean, double train_mse);

/** The mean of one of the arrays at a point; NaN if it has no values. */
double curve_mean(const struct curve *curve, const double *values, size_t point);

#endif
