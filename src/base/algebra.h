/* The BLAS and LAPACK on one rank's arrays, without Fortran's conventions. Matrices are by columns, and may be empty.
 */
#ifndef TEMPERED_BASE_ALGEBRA_H
#define TEMPERED_BASE_ALGEBRA_H

#include <stddef.h>

struct operand {
    const double *values;
    size_t stride;
    bool transposed;
};

static inline struct operand plain(const double *values, size_t stride) {
    return (struct operand){values, stride, false};
}
static inline struct operand flipped(const double *values, size_t stride) {
    return (struct operand){values, stride, true};
}

/** out = keep out + scale a b, where `out` is rows x columns without gaps, and a has `depth` columns. */
void algebra_multiply(size_t rows, size_t columns, size_t depth, double scale, struct operand a, struct operand b,
                      double keep, double *out);

/** Adds scale a b to `out`, whose columns are `stride` apart. */
void algebra_add_product(size_t rows, size_t columns, size_t depth, double scale, struct operand a, struct operand b,
                         double *out, size_t stride);

/** Adds scale a a' to the lower triangle of `out`, which is order x order. */
void algebra_add_square(size_t order, size_t depth, double scale, struct operand a, double *out, size_t stride);

/** Replaces the lower triangle by its Cholesky factor. Returns whether there is one. */
bool algebra_factor(size_t order, double *matrix);

/** The same as far as it goes: returns the order of the leading block that has one. */
size_t algebra_factor_leading(size_t order, double *matrix, size_t stride);

/** Replaces b, which is rows x columns, by inv(triangle) b, or by b inv(triangle). The triangle is a lower one. */
void algebra_divide_left(size_t rows, size_t columns, struct operand triangle, double *b);
void algebra_divide_right(size_t rows, size_t columns, struct operand triangle, double *b, size_t stride);

/** Replaces b by inv(L L') b. */
void algebra_solve(size_t order, size_t columns, const double *factor, double *b);

#endif
