#include "kernels/gram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/sums.h"

/* A low-d tile fits the first-level cache. dgemm wants larger ones, which fit the second. */
enum { LOW_D_ROWS = 64, LOW_D_COLUMNS = 48, HIGH_D_SIDE = 192 };

/* For so few points the kernel values are as cheap as any way around them. */
enum { FEW_QUERIES = 32 };

/* A difference of squares smaller than this share of them has lost digits, and is recomputed. */
#define CANCELLED (1.0 / 16)

size_t gram_padded(size_t count) { return round_up(count, LANES_MAX); }

struct gram *gram_new(const struct kernel *kernel, const struct vector_code *code, const struct cloud *cloud) {
    struct gram *gram = allocate(1, sizeof *gram);
    const bool low = cloud->d <= LOW_D_MAX;
    const size_t rows = low ? LOW_D_ROWS : HIGH_D_SIDE, columns = low ? LOW_D_COLUMNS : HIGH_D_SIDE;
    const size_t plane = rows * columns;
    double *scratch = allocate_doubles(3 * plane + 2 * rows + columns, "a tile");
    *gram = (struct gram){kernel,
                          code,
                          rows,
                          columns,
                          {
                              .value = scratch,
                              .second = scratch + plane,
                              .spare = scratch + 2 * plane,
                              .row_lengths = scratch + 3 * plane,
                              .column_lengths = scratch + 3 * plane + 2 * rows,
                          }};
    return gram;
}

void gram_free(struct gram *gram) {
    if (gram)
        free(gram->tile.value);
    free(gram);
}

static const double *point_of(struct span span, size_t i) {
    return span.cloud->points + (span.first + i) * span.cloud->d;
}

static void products_by_blas(const struct tile *tile, const double *x, struct span rows, const double *z,
                             struct span columns, double *plane) {
    const size_t d = rows.cloud->d;
    const int m = (int)rows.count, n = (int)columns.count, k = (int)d, stride = (int)tile->rows;
    const double one = 1, zero = 0;
    dgemm_("T", "N", &m, &n, &k, &one, x + rows.first * d, &k, z + columns.first * d, &k, &zero, plane, &stride, 1, 1);
    for (size_t j = 0; j < columns.count; j++)
        memset(plane + j * tile->rows + rows.count, 0, (tile->rows - rows.count) * sizeof *plane);
}

static struct pairs pairs_of(struct span rows, struct span columns) {
    return (struct pairs){rows.cloud->d, rows.cloud->stride, rows.cloud->coordinates + rows.first,
                          point_of(columns, 0)};
}

static void find_dots(const struct gram *gram, struct span rows, struct span columns, double *plane) {
    if (rows.cloud->coordinates) {
        const struct pairs pairs = pairs_of(rows, columns);
        gram->code->dots(&pairs, &gram->tile, plane);
    } else {
        products_by_blas(&gram->tile, rows.cloud->points, rows, columns.cloud->points, columns, plane);
    }
}

static void find_distances(const struct gram *gram, struct span rows, struct span columns) {
    const struct tile *tile = &gram->tile;
    if (rows.cloud->coordinates) {
        const struct pairs pairs = pairs_of(rows, columns);
        gram->code->distances(&pairs, tile, tile->value);
        return;
    }
    products_by_blas(tile, rows.cloud->centred, rows, columns.cloud->centred, columns, tile->value);
    const double *row_squares = rows.cloud->squares + rows.first;
    for (size_t j = 0; j < columns.count; j++) {
        const double column_square = columns.cloud->squares[columns.first + j];
        double *value = tile->value + j * tile->rows;
        for (size_t i = 0; i < rows.count; i++) {
            const double squares = row_squares[i] + column_square;
            value[i] = squares - 2 * value[i];
            if (!(value[i] > CANCELLED * squares))
                value[i] = sum_pair_squares(point_of(rows, i), -1, point_of(columns, j), rows.cloud->d);
        }
    }
}

/* For unit vectors |u + v|^2 = 4 - |u - v|^2. */
static void complete_angles(const struct tile *tile, struct span rows, struct span columns) {
    for (size_t j = 0, at = 0; j < columns.count; j++)
        for (size_t i = 0; i < tile->rows; i++, at++) {
            tile->second[at] = 4 - tile->value[at];
            if (tile->second[at] < CANCELLED && i < rows.count)
                tile->second[at] = sum_pair_squares(point_of(rows, i), 1, point_of(columns, j), rows.cloud->d);
        }
    memcpy(tile->row_lengths, rows.cloud->lengths + rows.first, tile->rows * sizeof(double));
    memcpy(tile->column_lengths, columns.cloud->lengths + columns.first, columns.count * sizeof(double));
}

/* Leaves the values in gram->tile. Its rows past rows.count hold values of no meaning. */
static void evaluate_tile(struct gram *gram, struct span rows, struct span columns) {
    struct tile *tile = &gram->tile;
    const enum geometry geometry = gram->kernel->type->geometry;
    tile->rows = gram_padded(rows.count);
    tile->columns = columns.count;
    if (geometry == GEOMETRY_DOT)
        find_dots(gram, rows, columns, tile->value);
    else
        find_distances(gram, rows, columns);
    if (geometry == GEOMETRY_BOTH)
        find_dots(gram, rows, columns, tile->second);
    if (geometry == GEOMETRY_ANGLE)
        complete_angles(tile, rows, columns);
    gram->kernel->type->evaluate(gram->kernel, tile);
}

static struct span part_of(struct span span, size_t offset, size_t most) {
    return (struct span){span.cloud, span.first + offset, smaller(most, span.count - offset)};
}

/* The products are the values, so they need no tile. The columns are the first of the rows. */
static void fill_linear(struct span rows, struct span columns, double *out, size_t stride) {
    const int d = (int)rows.cloud->d, n = (int)columns.count, below = (int)(rows.count - columns.count),
              ld = (int)stride;
    const double one = 1, zero = 0, *x = point_of(rows, 0);
    dsyrk_("L", "T", &n, &d, &one, x, &d, &zero, out, &ld, 1, 1);
    dgemm_("T", "N", &below, &n, &d, &one, point_of(rows, columns.count), &d, x, &d, &zero, out + n, &ld, 1, 1);
}

void gram_fill(struct gram *gram, struct span rows, struct span columns, bool lower, double *out, size_t stride) {
    if (gram_expands_linearly(gram->kernel, rows.cloud->d) && lower && rows.cloud == columns.cloud &&
        rows.first <= columns.first && rows.first + rows.count >= columns.first + columns.count) {
        const size_t above = columns.first - rows.first;
        fill_linear(part_of(rows, above, rows.count), columns, out + above, stride);
        return;
    }
    for (size_t j = 0; j < columns.count; j += gram->tile_columns) {
        const struct span across = part_of(columns, j, gram->tile_columns);
        const size_t top = lower && across.first > rows.first ? across.first - rows.first : 0;
        for (size_t i = top; i < rows.count; i += gram->tile_rows) {
            const struct span down = part_of(rows, i, gram->tile_rows);
            evaluate_tile(gram, down, across);
            for (size_t c = 0; c < across.count; c++)
                memcpy(out + i + (j + c) * stride, gram->tile.value + c * gram->tile.rows, down.count * sizeof *out);
        }
    }
}

void gram_diagonal(struct gram *gram, const struct cloud *cloud, double *out) {
    for (size_t i = 0; i < cloud->count; i++) {
        const struct span point = {cloud, i, 1};
        gram_fill(gram, point, point, false, out + i, 1);
    }
}

/* The linear kernel's sums are queries (basis' weights), which needs no kernel value at all. */
static void expand_linear(const struct cloud *queries, const struct cloud *basis, const struct expansion *expansion,
                          size_t share, size_t shares) {
    const size_t first = expansion->count * share / shares;
    const int d = (int)basis->d, width = (int)expansion->width, m = (int)queries->count, n = (int)expansion->count,
              count = (int)(expansion->count * (share + 1) / shares - first), stride = (int)gram_padded(queries->count);
    const double one = 1, zero = 0;
    if (count == 0)
        return;
    double *primal = allocate_doubles(basis->d * expansion->width, "weights on the inputs");
    dgemm_("N", "N", &d, &width, &count, &one, basis->points + first * basis->d, &d, expansion->weights + first, &n,
           &zero, primal, &d, 1, 1);
    dgemm_("T", "N", &m, &width, &d, &one, queries->points, &d, primal, &d, &zero, expansion->sums, &stride, 1, 1);
    free(primal);
}

bool gram_expands_linearly(const struct kernel *kernel, size_t d) { return kernel->type->linear && d > LOW_D_MAX; }

void gram_expand(struct gram *gram, const struct cloud *queries, const struct cloud *basis,
                 const struct expansion *expansions, size_t count, size_t share, size_t shares) {
    const size_t stride = gram_padded(queries->count);
    const struct span rows = {queries, 0, queries->count};
    struct span columns = {basis, 0, 0};
    for (const struct expansion *e = expansions; e < expansions + count; e++) {
        memset(e->sums, 0, stride * e->width * sizeof *e->sums);
        if (gram_expands_linearly(gram->kernel, basis->d) && queries->count > FEW_QUERIES)
            expand_linear(queries, basis, e, share, shares);
        else
            columns.count = larger(columns.count, e->count);
    }
    for (size_t i = 0; i < rows.count; i += gram->tile_rows)
        for (size_t j = share * gram->tile_columns; j < columns.count; j += shares * gram->tile_columns) {
            evaluate_tile(gram, part_of(rows, i, gram->tile_rows), part_of(columns, j, gram->tile_columns));
            for (const struct expansion *e = expansions; e < expansions + count; e++)
                if (e->count > j)
                    gram->code->multiply(&gram->tile, smaller(e->count - j, gram->tile.columns), e->weights + j,
                                         e->count, e->width, e->sums + i, stride);
        }
}

double gram_flop_rate(void) { return 1.1e10 * (double)vector_code()->lanes; }

double gram_seconds(const struct kernel *kernel, size_t d) {
    const double kernel_seconds = 1e-9 * kernel->type->nanoseconds * kernel_stages(kernel);
    return kernel_seconds * sqrt(4 / (double)vector_code()->lanes) + (2.5 * (double)d + 10) / gram_flop_rate();
}
