#include "kernels/gram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/memory.h"
#include "base/numbers.h"

/* A low-d tile fits the first-level cache. The BLAS wants larger ones, which fit the second. The columns divide the
 * rows, and the rows a band of symmetric.c. */
static constexpr int LOW_D_COLUMN_BYTES = 512;
static constexpr int LOW_D_COLUMNS = 32;
static constexpr int HIGH_D_COLUMN_BYTES = 1536;
static constexpr int HIGH_D_COLUMNS = 192;

/* For so few points the kernel values are as cheap as any way around them. */
static constexpr int FEW_QUERIES = 32;

bool gram_has_single(const struct kernel *kernel) {
    const struct kernel_type *single = kernel_type_among(vector_code()->single->kernels, kernel->type);
    return !single->serves || single->serves(kernel);
}

struct gram *gram_new(const struct kernel *kernel, const struct vector_code *code, const struct cloud *cloud) {
    struct gram *gram = allocate(1, sizeof *gram);
    const bool low = cloud->d <= LOW_D_MAX;
    const size_t size = code->scalar_size, column = low ? LOW_D_COLUMN_BYTES : HIGH_D_COLUMN_BYTES;
    const size_t columns = low ? LOW_D_COLUMNS : HIGH_D_COLUMNS, plane = column * columns;
    char *scratch = allocate_aligned(3 * plane + 2 * column + columns * size, 1, "a tile");
    *gram = (struct gram){*kernel,
                          code,
                          column / size,
                          columns,
                          {
                              .value = scratch,
                              .second = scratch + plane,
                              .spare = scratch + 2 * plane,
                              .row_lengths = scratch + 3 * plane,
                              .column_lengths = scratch + 3 * plane + 2 * column,
                          }};
    gram->kernel.type = kernel_type_among(code->kernels, kernel->type);
    gram->kernel.memo = allocate(gram->kernel.type->memo_bytes, 1);
    return gram;
}

void gram_free(struct gram *gram) {
    if (!gram)
        return;
    free(gram->kernel.memo);
    free(gram->tile.value);
    free(gram);
}

static const double *point_of(struct span span, size_t i) {
    return (const double *)span.cloud->points + (span.first + i) * span.cloud->d;
}

static const char *evaluate_tile(struct gram *gram, struct span rows, struct span columns) {
    gram->code->measure(&gram->kernel, rows, columns, &gram->tile);
    gram->kernel.type->evaluate(&gram->kernel, &gram->tile);
    return gram->tile.value;
}

/* The products are the values, so they need no tile. The columns are the first of the rows. */
static void fill_linear(struct span rows, struct span columns, double *out, size_t stride) {
    const size_t d = rows.cloud->d, n = columns.count;
    const double *x = point_of(rows, 0);
    for (size_t j = 0; j < n; j++)
        memset(out + j + j * stride, 0, (rows.count - j) * sizeof *out);
    algebra_add_square(n, d, 1, flipped(x, d), out, stride);
    algebra_add_product(rows.count - n, n, d, 1, flipped(point_of(rows, n), d), plain(x, d), out + n, stride);
}

void gram_fill(struct gram *gram, struct span rows, struct span columns, bool lower, void *out, size_t stride) {
    const size_t size = gram->code->scalar_size;
    if (gram_expands_linearly(&gram->kernel, rows.cloud->d) && lower && rows.cloud == columns.cloud &&
        rows.first <= columns.first && rows.first + rows.count >= columns.first + columns.count) {
        const size_t above = columns.first - rows.first;
        fill_linear(span_part(rows, above, rows.count), columns, (double *)out + above, stride);
        return;
    }
    for (size_t j = 0; j < columns.count; j += gram->tile_columns) {
        const struct span across = span_part(columns, j, gram->tile_columns);
        const size_t top = lower && across.first > rows.first ? across.first - rows.first : 0;
        for (size_t i = top; i < rows.count; i += gram->tile_rows) {
            const struct span down = span_part(rows, i, gram->tile_rows);
            const char *values = evaluate_tile(gram, down, across);
            for (size_t c = 0; c < across.count; c++)
                memcpy((char *)out + (i + (j + c) * stride) * size, values + c * gram->tile.rows * size,
                       down.count * size);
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
static void expand_linear(struct span queries, struct span basis, const struct expansion *expansion, size_t share,
                          size_t shares) {
    const size_t first = expansion->count * share / shares, count = expansion->count * (share + 1) / shares - first;
    const size_t d = basis.cloud->d, width = expansion->width;
    double *primal = allocate(d * width, sizeof *primal);
    algebra_multiply(d, width, count, 1, plain(point_of(basis, first), d),
                     plain(expansion->weights + first, expansion->count), 1, primal);
    algebra_add_product(queries.count, width, d, 1, flipped(point_of(queries, 0), d), plain(primal, d), expansion->sums,
                        gram_padded(queries.count));
    free(primal);
}

bool gram_expands_linearly(const struct kernel *kernel, size_t d) { return kernel->type->linear && d > LOW_D_MAX; }

/* An expansion in the gram's precision. */
struct operands {
    void *weights, *sums;
};

static struct operands operands_start(const struct expansion *expansion, size_t values, size_t size) {
    if (size == sizeof(double))
        return (struct operands){(double *)expansion->weights, expansion->sums};
    const size_t count = expansion->count * expansion->width;
    const struct operands operands = {allocate_whole(count, size, "weights"), allocate_whole(values, size, "sums")};
    numbers_from_doubles(operands.weights, expansion->weights, count, size);
    memset(operands.sums, 0, values * size);
    return operands;
}

static void operands_finish(struct operands operands, const struct expansion *expansion, size_t values, size_t size) {
    if (size == sizeof(double))
        return;
    numbers_to_doubles(expansion->sums, operands.sums, values, size);
    free(operands.weights);
    free(operands.sums);
}

void gram_expand(struct gram *gram, struct span queries, struct span basis, const struct expansion *expansions,
                 size_t count, size_t share, size_t shares) {
    const size_t stride = gram_padded(queries.count), size = gram->code->scalar_size;
    struct span columns = {basis.cloud, basis.first, 0};
    struct operands *operands = allocate(count, sizeof *operands);
    for (const struct expansion *e = expansions; e < expansions + count; e++) {
        memset(e->sums, 0, stride * e->width * sizeof *e->sums);
        operands[e - expansions] = operands_start(e, stride * e->width, size);
        if (gram_expands_linearly(&gram->kernel, basis.cloud->d) && queries.count > FEW_QUERIES)
            expand_linear(queries, basis, e, share, shares);
        else
            columns.count = larger(columns.count, e->count);
    }
    for (size_t i = 0; i < queries.count; i += gram->tile_rows)
        for (size_t j = share * gram->tile_columns; j < columns.count; j += shares * gram->tile_columns) {
            evaluate_tile(gram, span_part(queries, i, gram->tile_rows), span_part(columns, j, gram->tile_columns));
            for (size_t k = 0; k < count; k++)
                if (expansions[k].count > j)
                    gram->code->multiply(&gram->tile, smaller(expansions[k].count - j, gram->tile.columns),
                                         (struct sheaf){(char *)operands[k].weights + j * size, expansions[k].count},
                                         (struct sheaf){(char *)operands[k].sums + i * size, stride},
                                         expansions[k].width);
        }
    for (size_t k = 0; k < count; k++)
        operands_finish(operands[k], &expansions[k], stride * expansions[k].width, size);
    free(operands);
}

double gram_flop_rate(void) { return 1.1e10 * (double)vector_code()->lanes; }

double gram_seconds(const struct kernel *kernel, size_t d) {
    const double kernel_seconds = 1e-9 * kernel->type->nanoseconds * kernel_stages(kernel);
    return kernel_seconds * 4 / (double)vector_code()->lanes +
           (2.2 * (double)d + (d > LOW_D_MAX ? 40 : 0)) / gram_flop_rate();
}

double gram_single_seconds(const struct kernel *kernel, size_t d) {
    struct kernel single = *kernel;
    single.type = kernel_type_among(vector_code()->single->kernels, kernel->type);
    return 0.39 * gram_seconds(&single, d);
}
