/* The geometry of a tile's pairs of points. */
#include "base/linalg.h"
#include "kernels/variant.h"

static constexpr int WIDE = 4;

/* A difference of squares smaller than this share of them has lost digits, and is recomputed. */
#define CANCELLED (1.0 / 16)

static const scalar *point_of(struct span span, size_t i) {
    return (const scalar *)span.cloud->points + (span.first + i) * span.cloud->d;
}

/* Coordinate k of row i is rows[i + k * stride], and that of column j is columns[j * d + k]. */
struct pairs {
    size_t d, stride, height;
    const scalar *rows, *columns;
    scalar *plane;
};

INLINE void pair_block(const struct pairs *pairs, size_t i, size_t j, size_t strip, size_t wide, bool distance) {
    real sums[WIDE][STRIP] = {0};
    const scalar *rows = pairs->rows + i, *columns = pairs->columns + j * pairs->d;
    for (size_t k = 0; k < pairs->d; k++, rows += pairs->stride) UNROLLED
        for (size_t c = 0; c < wide; c++) {
            const real z = real_of(columns[c * pairs->d + k]);
            UNROLLED for (size_t s = 0; s < strip; s++) {
                const real x = real_load(rows + s * LANES), difference = real_sub(x, z);
                sums[c][s] =
                    distance ? real_mul_add(difference, difference, sums[c][s]) : real_mul_add(x, z, sums[c][s]);
            }
        }
    UNROLLED for (size_t c = 0; c < wide; c++) UNROLLED
        for (size_t s = 0; s < strip; s++)
            real_store(pairs->plane + (j + c) * pairs->height + i + s * LANES, sums[c][s]);
}

INLINE void pair_columns(const struct pairs *pairs, size_t j, size_t wide, bool distance) {
    size_t i = 0;
    for (; i + (size_t)STRIP * LANES <= pairs->height; i += (size_t)STRIP * LANES)
        pair_block(pairs, i, j, STRIP, wide, distance);
    for (; i < pairs->height; i += LANES)
        pair_block(pairs, i, j, 1, wide, distance);
}

INLINE void each_pair(const struct tile *tile, struct span rows, struct span columns, bool distance, scalar *plane) {
    const struct cloud *cloud = rows.cloud;
    const struct pairs pairs = {
        cloud->d, cloud->stride, tile->rows, (const scalar *)cloud->coordinates + rows.first, point_of(columns, 0),
        plane};
    size_t j = 0;
    for (; j + WIDE <= columns.count; j += WIDE)
        pair_columns(&pairs, j, WIDE, distance);
    for (; j < columns.count; j++)
        pair_columns(&pairs, j, 1, distance);
}

static void products_by_blas(const struct tile *tile, const scalar *x, struct span rows, const scalar *z,
                             struct span columns, scalar *plane) {
    const size_t d = rows.cloud->d;
    const int m = (int)rows.count, n = (int)columns.count, k = (int)d, stride = (int)tile->rows;
    const scalar one = 1, zero = 0;
    BY_PRECISION(sgemm_, dgemm_)
    ("T", "N", &m, &n, &k, &one, x + rows.first * d, &k, z + columns.first * d, &k, &zero, plane, &stride, 1, 1);
    for (size_t j = 0; rows.count < tile->rows && j < columns.count; j++)
        memset(plane + j * tile->rows + rows.count, 0, (tile->rows - rows.count) * sizeof *plane);
}

/* |x + sign z|^2 */
static scalar pair_square(const scalar *x, scalar sign, const scalar *z, size_t d) {
    real sums = {0};
    size_t k = 0;
    for (; k + LANES <= d; k += LANES) {
        const real term = real_mul_add(real_of(sign), real_load(z + k), real_load(x + k));
        sums = real_mul_add(term, term, sums);
    }
    scalar sum = real_sum(sums);
    for (; k < d; k++)
        sum += (x[k] + sign * z[k]) * (x[k] + sign * z[k]);
    return sum;
}

/* Computes |x + sign z|^2 anew for column j and the rows from i on that have a bit in `lost`. */
INLINE void recompute(unsigned lost, struct span rows, size_t i, scalar sign, const scalar *z, scalar *column) {
    for (; lost; lost &= lost - 1) {
        const size_t row = i + (size_t)__builtin_ctz(lost);
        if (row < rows.count)
            column[row] = pair_square(point_of(rows, row), sign, z, rows.cloud->d);
    }
}

static void find_dots(const struct tile *tile, struct span rows, struct span columns, scalar *plane) {
    if (rows.cloud->coordinates)
        each_pair(tile, rows, columns, false, plane);
    else
        products_by_blas(tile, rows.cloud->points, rows, columns.cloud->points, columns, plane);
}

static void find_distances(const struct tile *tile, struct span rows, struct span columns) {
    if (rows.cloud->coordinates) {
        each_pair(tile, rows, columns, true, tile->value);
        return;
    }
    products_by_blas(tile, rows.cloud->centred, rows, columns.cloud->centred, columns, tile->value);
    const scalar *row_squares = rows.cloud->squares, *column_squares = columns.cloud->squares;
    for (size_t j = 0; j < columns.count; j++) {
        scalar *column = (scalar *)tile->value + j * tile->rows;
        for (size_t i = 0; i < tile->rows; i += LANES) {
            const real squares =
                real_add(real_load(row_squares + rows.first + i), real_of(column_squares[columns.first + j]));
            const real value = real_mul_add(real_of(-2), real_load(column + i), squares);
            real_store(column + i, value);
            recompute(real_below(real_scale(CANCELLED, squares), value) ^ ((1U << LANES) - 1), rows, i, -1,
                      point_of(columns, j), column);
        }
    }
}

/* For unit vectors |u + v|^2 = 4 - |u - v|^2. */
static void complete_angles(const struct tile *tile, struct span rows, struct span columns) {
    for (size_t j = 0; j < columns.count; j++) {
        const scalar *chords = (const scalar *)tile->value + j * tile->rows;
        scalar *column = (scalar *)tile->second + j * tile->rows;
        for (size_t i = 0; i < tile->rows; i += LANES) {
            const real opposite = real_sub(real_of(4), real_load(chords + i));
            real_store(column + i, opposite);
            recompute(real_below(opposite, real_of(CANCELLED)), rows, i, 1, point_of(columns, j), column);
        }
    }
    memcpy(tile->row_lengths, (const scalar *)rows.cloud->lengths + rows.first, tile->rows * sizeof(scalar));
    memcpy(tile->column_lengths, (const scalar *)columns.cloud->lengths + columns.first,
           columns.count * sizeof(scalar));
}

void VARIANT(measure)(const struct kernel *kernel, struct span rows, struct span columns, struct tile *tile) {
    const enum geometry geometry = kernel->type->geometry;
    tile->rows = (rows.count + LANES - 1) / LANES * LANES;
    tile->columns = columns.count;
    if (geometry == GEOMETRY_DOT)
        find_dots(tile, rows, columns, tile->value);
    else
        find_distances(tile, rows, columns);
    if (geometry == GEOMETRY_BOTH)
        find_dots(tile, rows, columns, tile->second);
    if (geometry == GEOMETRY_ANGLE)
        complete_angles(tile, rows, columns);
}

INLINE size_t sift_plane(const scalar *column, size_t rows, float limit, struct candidate *out) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i += LANES)
        for (unsigned near = real_below(real_load(column + i), real_of(limit)); near; near &= near - 1) {
            const size_t row = i + (size_t)__builtin_ctz(near);
            out[count++] = (struct candidate){(float)column[row], (uint32_t)row};
        }
    return count;
}

size_t VARIANT(sift)(const struct kernel *kernel, const struct tile *tile, size_t column, float limit,
                     struct candidate *out) {
    scalar *value = (scalar *)tile->value + column * tile->rows;
    const scalar *second = (const scalar *)tile->second + column * tile->rows;
    for (size_t i = 0; kernel->type->antipodal && i < tile->rows; i += LANES)
        real_store(value + i, -real_max(-real_load(value + i), -real_load(second + i)));
    return sift_plane(value, tile->rows, limit, out);
}
