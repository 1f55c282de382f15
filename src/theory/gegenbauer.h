/* Functions of one coordinate t on the sphere in R^d, in the polynomials p_l(t) that are orthonormal there. */
#ifndef TEMPERED_THEORY_GEGENBAUER_H
#define TEMPERED_THEORY_GEGENBAUER_H

#include <math.h>
#include <stddef.h>

static constexpr int LEVELS_EXPANDED = 256;

/** t p_(l-1) = b_l p_l + b_(l-1) p_(l-2). This is b_l, for l from 1. */
static inline double gegenbauer_step(double d, double l) {
    return sqrt(l == 1 ? 1 / d : l * (l + d - 3) / ((2 * l + d - 2) * (2 * l + d - 4)));
}

/** The nodes of Gauss's rule, and the square roots of its weights, which sum to 1. */
void gegenbauer_rule(double d, size_t count, double *nodes, double *roots);

/** Sets values[i] to a function's at t = cos(angles[i]). */
typedef void zonal_function(void *context, const double *angles, size_t count, double *values);

/** How many levels are worth expanding in: higher ones have more harmonics than any n could learn. */
size_t gegenbauer_levels(double d);

/** Sets coefficients[l] to the mean of f p_l, and returns the mean of f^2, or NaN. The function may have kinks and
 * jumps. */
double gegenbauer_expand(double d, zonal_function *function, void *context, size_t levels, double *coefficients);

/** About the rounding error of a coefficient, for a function of mean square 1. */
static inline double gegenbauer_noise(size_t level) { return 2e-16 * ((double)level + 4); }

#endif
