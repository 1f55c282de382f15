/* Logarithms of gamma functions in forms that keep their digits for huge arguments, where lgamma's differences cancel.
 */
#ifndef TEMPERED_BASE_GAMMA_H
#define TEMPERED_BASE_GAMMA_H

#include <math.h>

/** What Stirling's formula leaves of log Gamma(x). */
static inline double stirling_error(double x) {
    if (x < 16)
        return lgamma(x) - (x - 0.5) * log(x) + x - 0.5 * log(2 * M_PI);
    const double y = 1 / x, s = y * y;
    return y * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188))));
}

/** log Gamma(x + a) - log Gamma(x) */
static inline double log_rising(double x, double a) {
    return (x - 0.5) * log1p(a / x) + a * (log(x + a) - 1) + stirling_error(x + a) - stirling_error(x);
}

/** log C(a + b, a), for a, b >= 0. */
static inline double log_choose(double a, double b) {
    return log_rising(fmax(a, b) + 1, fmin(a, b)) - lgamma(fmin(a, b) + 1);
}

#endif
