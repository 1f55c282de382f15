/* On the unit sphere a kernel is sum a_m t^m, with t = x.z. The built-in kernels are positive definite in every
 * dimension, so no a_m is negative (Schoenberg, 1942), and sums over them lose no digits. */
#ifndef TEMPERED_KERNELS_SERIES_H
#define TEMPERED_KERNELS_SERIES_H

#include "kernels/kernel.h"

/* Where the kernels keep their parameters. */
enum { BANDWIDTH, NU };
enum { DEGREE, OFFSET };
enum { DEPTH, WEIGHT_VARIANCE, BIAS_VARIANCE };

static constexpr int SERIES_HEAD = 256;
static constexpr int SERIES_KNOTS = 100;

struct series {
    /** log a_m for m >= SERIES_HEAD - 32, smooth in a real m among the even or the odd terms. nullptr if the
     *  coefficients could not be had; `last` and `cusp` still hold. */
    double (*far)(const struct series *series, double m, bool odd);
    double head[SERIES_HEAD]; /**< log a_m */
    double last[2];           /**< the last even and odd m with a_m > 0; negative if there is none */
    double cusp;              /**< the power of the distance in the kernel's roughest term; infinite if it has none */
    bool alternates;          /**< even and odd terms follow different curves */
    /** Optional: the logarithm of a level's eigenvalue where a formula is quicker than the sum, and otherwise NaN. */
    double (*shortcut)(const struct series *series, double d, double level);
    /* For those functions: */
    double params[3];
    double knots[2][SERIES_KNOTS];
};

static inline double series_log_term(const struct series *series, double m, bool odd) {
    return m < SERIES_HEAD && m == (double)(int)m ? series->head[(int)m] : series->far(series, m, odd);
}

void gaussian_series(const struct kernel *kernel, struct series *series);
void laplace_series(const struct kernel *kernel, struct series *series);
void matern_series(const struct kernel *kernel, struct series *series);
void linear_series(const struct kernel *kernel, struct series *series);
void polynomial_series(const struct kernel *kernel, struct series *series);
void relu_ntk_series(const struct kernel *kernel, struct series *series);
void relu_nngp_series(const struct kernel *kernel, struct series *series);
void erf_ntk_series(const struct kernel *kernel, struct series *series);
void erf_nngp_series(const struct kernel *kernel, struct series *series);

#endif
