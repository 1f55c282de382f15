/* The shape of a curve's end, as slopes of log value against log n with 90% intervals. */
#ifndef TEMPERED_ANALYSIS_ENDING_H
#define TEMPERED_ANALYSIS_ENDING_H

#include <math.h>

#include "analysis/curve.h"

struct estimate {
    double value, low, high;
};

/* The late stretch is the last half of the range of log n, but one to two decades. The early one lies before it. */
enum measure {
    SLOPE_EARLY,
    SLOPE_BOTH, /**< over the two together */
    SLOPE_LATE,
    SLOPE_LATE_START, /**< over its first half */
    SLOPE_TIP,        /**< over its second half */
    /* What the value would be multiplied by in the end, were it c + a n^-b: 0 for a pure power, and infinite for a rise
     * that does not slow. */
    AHEAD_BY_LATE, /**< from the early and late slopes */
    AHEAD_BY_TIP,  /**< from the late stretch's halves */
    LOG_LEVEL,     /**< of the fitted value at the last n */
    MEASURES
};

struct ending {
    enum { ENDING_MEASURED, ENDING_SHORT, ENDING_GAPPED, ENDING_NOT_POSITIVE } status;
    size_t points, trials; /**< that have values; the fewest trials in the late stretch */
    double first_n, late_n, last_n;
    bool median;    /**< is what was measured, because the mean over trials is unstable */
    bool scattered; /**< the intervals are mostly due to the trials, not to bumps that all trials share */
    struct estimate measures[MEASURES];
};

static constexpr int ENDING_POINTS = 4;
static constexpr double ENDING_DECADES = 1.25;

static inline double ending_decades(const struct ending *ending) { return log10(ending->last_n / ending->first_n); }

/** `values` is one of the curve's arrays. Trials are resampled whole, since the n of one trial are nested. */
struct ending ending_of(const struct curve *curve, const double *values);

#endif
