/* Columns of length n whose rows are divided among a group in consecutive runs. A block is a rank's rows of some such
 * columns, by columns and without gaps. Every function is collective, except rows_of and rows_new. */
#ifndef TEMPERED_SOLVE_KRYLOV_ROWS_H
#define TEMPERED_SOLVE_KRYLOV_ROWS_H

#include "base/group.h"

struct rows {
    const struct group *group;
    size_t n, first, count;
};

struct rows rows_of(const struct group *group, size_t n);

/** A block of zeros; or of this rank's rows of `whole`, unless that is nullptr. */
double *rows_new(struct rows rows, size_t width, const double *whole, size_t stride);

/** From a block to n x width values on every rank, and from the sum of those back to a block. */
void rows_gather(struct rows rows, size_t width, const double *block, double *whole);
void rows_scatter_sum(struct rows rows, size_t width, const double *whole, double *block);

/** out = a' b, on every rank. */
void rows_inner(struct rows rows, const double *a, size_t a_width, const double *b, size_t b_width, double *out);

/** The root mean square of each column, with row i times scales[i] unless they are nullptr. */
void rows_sizes(struct rows rows, const double *block, size_t width, const double *scales, double *sizes);

/** Takes from the columns of `block` their parts along the orthonormal `basis`. */
void rows_project(struct rows rows, const double *basis, size_t basis_width, double *block, size_t width);

/** Makes the columns orthonormal. Drops those that add less than `least` of their length to the ones before, and
 *  returns how many are left. */
size_t rows_orthonormalise(struct rows rows, double *block, size_t width, double least);

#endif
