/* The rounding errors of kernel values, and the rows on which solvers check their residuals. */
#ifndef TEMPERED_SOLVE_ROUNDING_H
#define TEMPERED_SOLVE_ROUNDING_H

#include "kernels/gram.h"
#include "solve/solver.h"

/** They are spread over a system of order n. */
static constexpr int AUDITED_ROWS = 32;

static inline size_t audited_count(size_t n) { return smaller(n, AUDITED_ROWS); }
static inline size_t audited_row(size_t n, size_t i) { return n - 1 - i * larger(n, AUDITED_ROWS) / AUDITED_ROWS; }

struct cloud *audited_cloud(const struct system *system, size_t n, const struct cloud *train);

/** sqrt k(x, x) for each point. The caller frees them. */
double *rounding_lengths(struct gram *gram, const struct cloud *cloud);

/** The error of a kernel value among the first n training points, relative to the two points' lengths. */
double rounding_of_kernel(const struct system *system, const double *lengths, size_t n);

#endif
