/* Sums over short arrays, where a BLAS call would cost more than the work. */
#ifndef TEMPERED_BASE_SUMS_H
#define TEMPERED_BASE_SUMS_H

#include <stddef.h>

static inline double sum_products(const double *a, const double *b, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline double sum_squares(const double *a, size_t count) { return sum_products(a, a, count); }

static inline double mean_square(const double *a, size_t count) { return sum_squares(a, count) / (double)count; }

static inline double mean(const double *a, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (size_t i = 0; i < count; i++)
        sum += a[i];
    return sum / (double)count;
}

#endif
