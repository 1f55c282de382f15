#include "solve/krylov/lanczos.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sums.h"

/* A unit column with less than this outside the basis was made of rounding errors. */
static constexpr double OUTSIDE_MIN = 1e-4;

/* Projects `count` orthonormal columns off the basis before them, and makes them orthonormal again. Returns whether
 * that took so little from them that they are now orthogonal to it. */
static bool purge(const struct lanczos *lanczos, size_t block, size_t *count) {
    const struct rows rows = lanczos->rows;
    double *fresh = lanczos_columns(lanczos, block), *sizes = allocate_doubles(*count, "lengths"), lost = 0;
    rows_project(rows, lanczos->basis, lanczos_before(lanczos, block), fresh, *count);
    rows_sizes(rows, fresh, *count, nullptr, sizes);
    for (size_t c = 0; c < *count; c++) {
        const double length = sizes[c] * sqrt((double)rows.n);
        lost += 1 - length * length;
        if (length < OUTSIDE_MIN)
            memset(fresh + c * rows.count, 0, rows.count * sizeof *fresh);
    }
    free(sizes);
    *count = smaller(rows_orthonormalise(rows, fresh, *count, OUTSIDE_MIN), lanczos_within(lanczos, block));
    return lost < 0.25;
}

/* Makes a block of Q whose span holds what `source` has outside the blocks before it. Random columns fill it up. */
static void extend(struct lanczos *lanczos, size_t block, const double *source, size_t count) {
    const struct rows rows = lanczos->rows;
    const size_t wanted = lanczos_within(lanczos, block), recent = block > 2 ? block - 2 : 0;
    lanczos->basis =
        reserve(lanczos->basis, &lanczos->basis_capacity, (block + 1) * lanczos->width * rows.count, sizeof(double));
    double *fresh = memcpy(lanczos_columns(lanczos, block), source, count * rows.count * sizeof *source);
    rows_project(rows, lanczos_columns(lanczos, recent), (block - recent) * lanczos->width, fresh, count);
    double *random = allocate_doubles(rows.n, "a column");
    for (size_t draws = 0;;) {
        count = rows_orthonormalise(rows, fresh, count, DBL_EPSILON);
        while (!purge(lanczos, block, &count))
            continue;
        if (count == wanted)
            break;
        for (; count < wanted; count++) {
            random_normal_quickly((struct stream){.purpose = PURPOSE_SOLVER, .trial = block}, draws++, rows.n, random);
            memcpy(fresh + count * rows.count, random + rows.first, rows.count * sizeof *random);
        }
    }
    free(random);
}

struct lanczos lanczos_start(struct product *product, const double *labels, size_t label_width, size_t width) {
    struct lanczos lanczos = {product, product->rows, width, .start = allocate_doubles(label_width * width, "labels")};
    extend(&lanczos, 0, labels, label_width);
    rows_inner(lanczos.rows, labels, label_width, lanczos.basis, lanczos_within(&lanczos, 0), lanczos.start);
    return lanczos;
}

void lanczos_step(struct lanczos *lanczos) {
    const struct rows rows = lanczos->rows;
    const size_t block = lanczos->steps++, square = lanczos->width * lanczos->width,
                 count = lanczos_within(lanczos, block);
    lanczos->blocks = reserve(lanczos->blocks, &lanczos->block_capacity, 2 * square * lanczos->steps, sizeof(double));
    double *diagonal = lanczos->blocks + 2 * square * block, *images = allocate_doubles(count * rows.count, "a block");
    product_apply(lanczos->product, 0, lanczos_columns(lanczos, block), count, images);
    rows_inner(rows, lanczos_columns(lanczos, block), count, images, count, diagonal);
    lanczos->norm = fmax(lanczos->norm, sqrt(sum_squares(diagonal, count * count)));
    if (!lanczos_is_complete(lanczos)) {
        extend(lanczos, block + 1, images, count);
        rows_inner(rows, lanczos_columns(lanczos, block + 1), lanczos_within(lanczos, block + 1), images, count,
                   diagonal + square);
    }
    free(images);
}

void lanczos_clear(struct lanczos *lanczos) {
    free(lanczos->basis);
    free(lanczos->blocks);
    free(lanczos->start);
}
