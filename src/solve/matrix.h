/* A block-cyclic matrix on a group's grid. Every function is collective unless it says otherwise. */
#ifndef TEMPERED_SOLVE_MATRIX_H
#define TEMPERED_SOLVE_MATRIX_H

#include "base/group.h"
#include "kernels/gram.h"

struct matrix {
    const struct group *group;
    size_t rows, columns, block;
    size_t local_rows, local_columns, stride;
    int descriptor[9];
    size_t size;  /**< of a number: a float or a double */
    void *values; /**< this rank's part, by columns */
};

/** The block size for a system of order n. Local. */
size_t matrix_block(size_t n, int ranks, size_t size);

/** The most values that any of `ranks` holds of such a matrix. Local. */
double matrix_share(size_t rows, size_t columns, size_t block, int ranks);

/** Its values are not set. A square one's pages that are never written, such as its upper triangle's, take no memory.
 */
struct matrix *matrix_new(const struct group *group, size_t rows, size_t columns, size_t block, size_t size);
void matrix_free(struct matrix *matrix);

/** The global index of a local row or column. Local. */
size_t matrix_row(const struct matrix *matrix, size_t local);
size_t matrix_column(const struct matrix *matrix, size_t local);

/** How many of the first `count` rows or columns this rank holds. Local. */
size_t matrix_rows_before(const struct matrix *matrix, size_t count);
size_t matrix_columns_before(const struct matrix *matrix, size_t count);

/** Sets the leading block to the kernel values, which are in the matrix's precision; with `lower`, at least its lower
 * triangle. */
void matrix_fill(struct matrix *matrix, struct gram *gram, struct span rows, struct span columns, bool lower);
void matrix_add_diagonal(struct matrix *matrix, size_t n, double value);

/** Copies the first n rows; with `lower`, only their lower triangle. The two have one shape. */
void matrix_copy(struct matrix *to, const struct matrix *from, size_t n, bool lower);

/** The first n rows from, or to, an array by columns that every rank holds whole. */
void matrix_scatter(struct matrix *matrix, size_t n, const double *whole, size_t stride);
void matrix_gather(const struct matrix *matrix, size_t n, double *whole);

/** Overwrites the lower triangle of the leading n x n block with its Cholesky factor L.
 *  Returns the order of the largest leading block that was factored, which is n unless a pivot failed. */
size_t matrix_cholesky(struct matrix *matrix, size_t n);

/** Replaces the leading n x width block B of `right` by inv(L) B, or by inv(L') B if `transposed`. */
void matrix_solve(const struct matrix *factor, size_t n, bool transposed, struct matrix *right, size_t width);

#endif
