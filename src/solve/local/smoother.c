#include "solve/local/smoother.h"

#include <math.h>
#include <stdlib.h>

#include "base/algebra.h"
#include "kernels/gram.h"

/* The logarithm below which a kernel's own values lose digits. */
static constexpr double LEAST_PEAK = -660.0;

/* From so many columns on, the BLAS multiplies faster. */
static constexpr int WIDE = 48;

struct smoother {
    struct cloud *queries;
    struct gram *gram;
    ptrdiff_t offset;
    size_t width, stride, n;
    struct balance balance;
    double *owns, *sums;
};

struct smoother *smoother_new(const struct kernel *kernel, const struct sample *queries, ptrdiff_t offset,
                              size_t width) {
    struct smoother *smoother = allocate(1, sizeof *smoother);
    const size_t stride = gram_stride(queries->count);
    struct cloud *cloud = cloud_new(kernel, queries->x, queries->count, queries->d, nullptr);
    double *arrays = allocate((5 + width) * stride, sizeof *arrays);
    *smoother = (struct smoother){cloud,
                                  gram_new(kernel, vector_code(), cloud),
                                  offset,
                                  width,
                                  stride,
                                  0,
                                  {arrays, arrays + stride, arrays + 2 * stride, arrays + 3 * stride},
                                  arrays + 4 * stride,
                                  arrays + 5 * stride};
    for (size_t i = 0; i < stride; i++)
        smoother->balance.peaks[i] = -PEAK_MAX;
    return smoother;
}

void smoother_free(struct smoother *smoother) {
    free(smoother->balance.peaks);
    gram_free(smoother->gram);
    cloud_free(smoother->queries);
    free(smoother);
}

static void weigh_tile(struct smoother *smoother, struct span rows, struct span columns) {
    struct gram *gram = smoother->gram;
    const struct kernel *kernel = &gram->kernel;
    const struct balance all = smoother->balance;
    gram->code->measure(kernel, rows, columns, &gram->tile);
    (kernel->type->logarithm ? kernel->type->logarithm : kernel->type->evaluate)(kernel, &gram->tile);
    if (!kernel->type->logarithm)
        gram->code->take_logarithms(&gram->tile, 1);
    gram->code->weigh(&gram->tile, (struct balance){all.peaks + rows.first, all.totals + rows.first,
                                                    all.squares + rows.first, all.shrinks});
    for (size_t i = 0, query = rows.first; i < rows.count; i++, query++) {
        if (all.shrinks[i] != 1) {
            for (size_t c = 0; c < smoother->width; c++)
                smoother->sums[query + c * smoother->stride] *= all.shrinks[i];
            smoother->owns[query] *= all.shrinks[i];
        }
        const size_t column = query + (size_t)smoother->offset - smoother->n - columns.first;
        if (column < columns.count)
            smoother->owns[query] = ((const double *)gram->tile.value)[i + column * gram->tile.rows];
    }
}

void smoother_add(struct smoother *smoother, const struct sample *points, const double *labels) {
    struct gram *gram = smoother->gram;
    struct cloud *cloud = cloud_new(&gram->kernel, points->x, points->count, points->d, smoother->queries);
    for (size_t i = 0; i < smoother->queries->count; i += gram->tile_rows)
        for (size_t j = 0; j < points->count; j += gram->tile_columns) {
            const struct span rows = span_part(cloud_span(smoother->queries), i, gram->tile_rows),
                              columns = span_part(cloud_span(cloud), j, gram->tile_columns);
            weigh_tile(smoother, rows, columns);
            if (smoother->width >= WIDE)
                algebra_add_product(rows.count, smoother->width, columns.count, 1,
                                    plain(gram->tile.value, gram->tile.rows), plain(labels + j, points->count),
                                    smoother->sums + i, smoother->stride);
            else
                gram->code->multiply(&gram->tile, columns.count, (struct sheaf){(double *)labels + j, points->count},
                                     (struct sheaf){smoother->sums + i, smoother->stride}, smoother->width);
        }
    smoother->n += points->count;
    cloud_free(cloud);
}

bool smoother_means(const struct smoother *smoother, size_t query, double *means, size_t stride,
                    struct spread *spread) {
    const double total = smoother->balance.totals[query];
    for (size_t c = 0; c < smoother->width; c++)
        means[c * stride] = smoother->sums[query + c * smoother->stride] / total;
    *spread = (struct spread){smoother->balance.squares[query] / (total * total), smoother->owns[query] / total};
    return total > 0 && (smoother->gram->kernel.type->logarithm || smoother->balance.peaks[query] > LEAST_PEAK);
}
