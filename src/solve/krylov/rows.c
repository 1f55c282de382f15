#include "solve/krylov/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/memory.h"
#include "base/sums.h"

struct rows rows_of(const struct group *group, size_t n) {
    const struct interval own = group_part(group, group->rank, n);
    return (struct rows){group, n, own.first, own.count};
}

double *rows_new(struct rows rows, size_t width, const double *whole, size_t stride) {
    double *block = allocate(rows.count * width, sizeof *block);
    for (size_t c = 0; whole && c < width; c++)
        memcpy(block + c * rows.count, whole + rows.first + c * stride, rows.count * sizeof *block);
    return block;
}

void rows_gather(struct rows rows, size_t width, const double *block, double *whole) {
    int *counts = group_layout(rows.group, rows.n);
    for (size_t c = 0; c < width; c++)
        MPI_Allgatherv(block + c * rows.count, (int)rows.count, MPI_DOUBLE, whole + c * rows.n, counts,
                       counts + rows.group->size, MPI_DOUBLE, rows.group->comm);
    free(counts);
}

void rows_scatter_sum(struct rows rows, size_t width, const double *whole, double *block) {
    int *counts = group_layout(rows.group, rows.n);
    for (size_t c = 0; c < width; c++)
        MPI_Reduce_scatter(whole + c * rows.n, block + c * rows.count, counts, MPI_DOUBLE, MPI_SUM, rows.group->comm);
    free(counts);
}

void rows_inner(struct rows rows, const double *a, size_t a_width, const double *b, size_t b_width, double *out) {
    memset(out, 0, a_width * b_width * sizeof *out);
    algebra_multiply(a_width, b_width, rows.count, 1, flipped(a, rows.count), plain(b, rows.count), 1, out);
    group_sum(rows.group, out, a_width * b_width);
}

void rows_sizes(struct rows rows, const double *block, size_t width, const double *scales, double *sizes) {
    for (size_t c = 0; c < width; c++, block += rows.count)
        sizes[c] =
            scales ? sum_weighted_squares(scales + rows.first, block, rows.count) : sum_squares(block, rows.count);
    group_sum(rows.group, sizes, width);
    for (size_t c = 0; c < width; c++)
        sizes[c] = sqrt(sizes[c] / (double)rows.n);
}

void rows_project(struct rows rows, const double *basis, size_t basis_width, double *block, size_t width) {
    double *parts = allocate_doubles(basis_width * width, "projections");
    rows_inner(rows, basis, basis_width, block, width, parts);
    algebra_multiply(rows.count, width, basis_width, -1, plain(basis, rows.count), plain(parts, basis_width), 1, block);
    free(parts);
}

/* Gram and Schmidt's method, repeated for a column that loses much of its length. */
size_t rows_orthonormalise(struct rows rows, double *block, size_t width, double least) {
    double *sizes = allocate_doubles(width, "lengths");
    rows_sizes(rows, block, width, nullptr, sizes);
    size_t kept = 0;
    for (size_t c = 0; c < width; c++) {
        double *column = memmove(block + kept * rows.count, block + c * rows.count, rows.count * sizeof *block);
        double size = sizes[c];
        for (double before = INFINITY; kept > 0 && size < before / 4 && size > least * sizes[c];) {
            before = size;
            rows_project(rows, block, kept, column, 1);
            rows_sizes(rows, column, 1, nullptr, &size);
        }
        if (!(size > least * sizes[c] && isfinite(size)))
            continue;
        const double scale = 1 / (size * sqrt((double)rows.n));
#pragma omp simd
        for (size_t i = 0; i < rows.count; i++)
            column[i] *= scale;
        kept++;
    }
    free(sizes);
    return kept;
}
