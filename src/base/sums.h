/* Sums over short arrays, where a BLAS call would cost more than the work. Their order is fixed, and lets the
 * compiler use vectors. */
#ifndef TEMPERED_BASE_SUMS_H
#define TEMPERED_BASE_SUMS_H

#include <stddef.h>

#define RETURN_SUM(count, TERM) \
    double parts[8] = {0}; \
    for (size_t at = 0; at + 8 <= (count); at += 8) \
        _Pragma("GCC unroll 8") for (size_t k = 0; k < 8; k++) { \
            const size_t i = at + k; \
            parts[k] += (TERM); \
        } \
    double rest = 0; \
    for (size_t i = (count) / 8 * 8; i < (count); i++) \
        rest += (TERM); \
    return ((parts[0] + parts[2]) + (parts[4] + parts[6])) + ((parts[1] + parts[3]) + (parts[5] + parts[7])) + rest

static inline double sum_values(const double *a, size_t count) { RETURN_SUM(count, a[i]); }

static inline double sum_products(const double *a, const double *b, size_t count) { RETURN_SUM(count, a[i] * b[i]); }

/** |a + sign b|^2 */
static inline double sum_pair_squares(const double *a, double sign, const double *b, size_t count) {
    RETURN_SUM(count, (a[i] + sign * b[i]) * (a[i] + sign * b[i]));
}

/** The sum of (a_i b_i)^2. */
static inline double sum_weighted_squares(const double *a, const double *b, size_t count) {
    RETURN_SUM(count, (a[i] * b[i]) * (a[i] * b[i]));
}

static inline double sum_squares(const double *a, size_t count) { return sum_products(a, a, count); }

static inline double largest_size(const double *a, size_t count) {
    double most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < count; i++)
        most = __builtin_fabs(a[i]) > most ? __builtin_fabs(a[i]) : most;
    return most;
}

static inline double mean(const double *a, size_t count) { return sum_values(a, count) / (double)count; }

static inline double mean_square(const double *a, size_t count) { return sum_squares(a, count) / (double)count; }

#endif
