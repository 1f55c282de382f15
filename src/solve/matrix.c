#include "solve/matrix.h"

#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"

/* A group of one holds whole matrices and calls LAPACK, whose recursive factorisation is 1.4 times as fast as
 * ScaLAPACK's on a 1 x 1 grid. Its single block is as large as any matrix. */
static constexpr int WHOLE_BLOCK = 1 << 28;
static constexpr int BLOCK_BYTES_MAX = 1024;
static constexpr int BLOCK_MIN = 16;

static const int first = 1, origin = 0;

size_t matrix_block(size_t n, int ranks, size_t size) {
    if (ranks == 1)
        return WHOLE_BLOCK;
    const size_t columns = (size_t)(ranks / group_rows(ranks));
    return smaller(BLOCK_BYTES_MAX / size, round_up(n / (8 * columns) + 1, BLOCK_MIN));
}

static size_t held(size_t count, size_t block, int coordinate, int parts) {
    const size_t cycle = block * (size_t)parts, rest = count % cycle, start = block * (size_t)coordinate;
    return count / cycle * block + (rest > start ? smaller(rest - start, block) : 0);
}

static size_t global(size_t local, size_t block, int coordinate, int parts) {
    return (local / block * (size_t)parts + (size_t)coordinate) * block + local % block;
}

/* Whole cache lines, and an odd number of them, so that neighbouring columns fall into different cache sets. */
static size_t stride_for(size_t rows) { return round_up(rows + 8, 16) - 8; }

double matrix_share(size_t rows, size_t columns, size_t block, int ranks) {
    const int grid_rows = group_rows(ranks);
    return (double)stride_for(held(rows, block, 0, grid_rows)) * (double)held(columns, block, 0, ranks / grid_rows);
}

size_t matrix_row(const struct matrix *matrix, size_t local) {
    return global(local, matrix->block, matrix->group->row, matrix->group->rows);
}

size_t matrix_column(const struct matrix *matrix, size_t local) {
    return global(local, matrix->block, matrix->group->column, matrix->group->columns);
}

size_t matrix_rows_before(const struct matrix *matrix, size_t count) {
    return held(count, matrix->block, matrix->group->row, matrix->group->rows);
}

size_t matrix_columns_before(const struct matrix *matrix, size_t count) {
    return held(count, matrix->block, matrix->group->column, matrix->group->columns);
}

static void *at(const struct matrix *matrix, size_t i, size_t j) {
    return (char *)matrix->values + (i + j * matrix->stride) * matrix->size;
}

struct matrix *matrix_new(const struct group *group, size_t rows, size_t columns, size_t block, size_t size) {
    struct matrix *matrix = allocate(1, sizeof *matrix);
    *matrix = (struct matrix){.group = group, .rows = rows, .columns = columns, .block = block, .size = size};
    matrix->local_rows = matrix_rows_before(matrix, rows);
    matrix->local_columns = matrix_columns_before(matrix, columns);
    matrix->stride = stride_for(matrix->local_rows);
    matrix->values =
        (rows == columns ? allocate_aligned : allocate_whole)(matrix->stride * matrix->local_columns, size, "a matrix");
    const int m = (int)rows, n = (int)columns, side = (int)block, stride = (int)matrix->stride;
    int info = 0;
    descinit_(matrix->descriptor, &m, &n, &side, &side, &origin, &origin, &group->context, &stride, &info);
    return matrix;
}

void matrix_free(struct matrix *matrix) {
    if (matrix)
        free(matrix->values);
    free(matrix);
}

void matrix_fill(struct matrix *matrix, struct gram *gram, struct span rows, struct span columns, bool lower) {
    const size_t height = matrix_rows_before(matrix, rows.count), width = matrix_columns_before(matrix, columns.count);
    /* With one grid row, a rank's rows are consecutive across blocks. */
    const size_t run = matrix->group->rows == 1 ? height : matrix->block;
    for (size_t j = 0; j < width; j += matrix->block)
        for (size_t i = 0; i < height; i += run) {
            const struct span down = {rows.cloud, rows.first + matrix_row(matrix, i), smaller(run, height - i)};
            const struct span across = {columns.cloud, columns.first + matrix_column(matrix, j),
                                        smaller(matrix->block, width - j)};
            gram_fill(gram, down, across, lower, at(matrix, i, j), matrix->stride);
        }
}

void matrix_add_diagonal(struct matrix *matrix, size_t n, double value) {
    for (size_t j = 0, width = matrix_columns_before(matrix, n); j < width; j++) {
        const size_t column = matrix_column(matrix, j), i = matrix_rows_before(matrix, column);
        double entry = 0;
        if (matrix_row(matrix, i) != column)
            continue;
        numbers_to_doubles(&entry, at(matrix, i, j), 1, matrix->size);
        numbers_from_doubles(at(matrix, i, j), &(double){entry + value}, 1, matrix->size);
    }
}

void matrix_copy(struct matrix *to, const struct matrix *from, size_t n, bool lower) {
    const size_t height = matrix_rows_before(from, n),
                 width = lower ? matrix_columns_before(from, n) : from->local_columns;
    for (size_t j = 0; j < width; j++) {
        const size_t top = lower ? matrix_rows_before(from, matrix_column(from, j)) : 0;
        memcpy(at(to, top, j), at(from, top, j), (height - top) * from->size);
    }
}

void matrix_scatter(struct matrix *matrix, size_t n, const double *whole, size_t stride) {
    const size_t height = matrix_rows_before(matrix, n);
    for (size_t j = 0; j < matrix->local_columns; j++)
        for (size_t i = 0; i < height; i += matrix->block)
            numbers_from_doubles(at(matrix, i, j), whole + matrix_row(matrix, i) + matrix_column(matrix, j) * stride,
                                 smaller(matrix->block, height - i), matrix->size);
}

void matrix_gather(const struct matrix *matrix, size_t n, double *whole) {
    const size_t height = matrix_rows_before(matrix, n);
    memset(whole, 0, n * matrix->columns * sizeof *whole);
    for (size_t j = 0; j < matrix->local_columns; j++)
        for (size_t i = 0; i < height; i += matrix->block)
            numbers_to_doubles(whole + matrix_row(matrix, i) + matrix_column(matrix, j) * n, at(matrix, i, j),
                               smaller(matrix->block, height - i), matrix->size);
    group_sum(matrix->group, whole, n * matrix->columns);
}

size_t matrix_cholesky(struct matrix *matrix, size_t n) {
    const int order = (int)n, stride = (int)matrix->stride;
    int failed = 0;
    const bool alone = matrix->group->size == 1, single = matrix->size == sizeof(float);
    if (alone && single)
        spotrf_("L", &order, matrix->values, &stride, &failed, 1);
    else if (alone)
        dpotrf_("L", &order, matrix->values, &stride, &failed, 1);
    else if (single)
        pspotrf_("L", &order, matrix->values, &first, &first, matrix->descriptor, &failed, 1);
    else
        pdpotrf_("L", &order, matrix->values, &first, &first, matrix->descriptor, &failed, 1);
    if (failed < 0)
        die("the Cholesky factorisation refused its argument %d", -failed);
    return failed ? (size_t)failed - 1 : n;
}

void matrix_solve(const struct matrix *factor, size_t n, bool transposed, struct matrix *right, size_t width) {
    const int rows = (int)n, columns = (int)width, factor_stride = (int)factor->stride, stride = (int)right->stride;
    const char *operation = transposed ? "T" : "N";
    const double one = 1;
    const bool alone = factor->group->size == 1, single = factor->size == sizeof(float);
    if (alone && single)
        strsm_("L", "L", operation, "N", &rows, &columns, &(float){1}, factor->values, &factor_stride, right->values,
               &stride, 1, 1, 1, 1);
    else if (single)
        pstrsm_("L", "L", operation, "N", &rows, &columns, &(float){1}, factor->values, &first, &first,
                factor->descriptor, right->values, &first, &first, right->descriptor);
    else if (alone)
        dtrsm_("L", "L", operation, "N", &rows, &columns, &one, factor->values, &factor_stride, right->values, &stride,
               1, 1, 1, 1);
    else
        pdtrsm_("L", "L", operation, "N", &rows, &columns, &one, factor->values, &first, &first, factor->descriptor,
                right->values, &first, &first, right->descriptor);
}

/* PBLAS's own panels of 32 are too narrow for dgemm's full rate. */
int pilaenv_(const int *, const char *precision) {
    return BLOCK_BYTES_MAX / (int)(*precision == 'S' ? sizeof(float) : sizeof(double));
}
