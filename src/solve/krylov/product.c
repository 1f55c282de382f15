#include "solve/krylov/product.h"

#include <math.h>
#include <stdlib.h>

#include "base/algebra.h"

/* Seconds for a byte: of a store when it is first written and when it is read, and on its way between ranks. */
static constexpr double WRITE_SECONDS = 2e-10;
static constexpr double READ_SECONDS = 3e-11;
static constexpr double SEND_SECONDS = 5e-10;

struct product product_start(const struct scene *scene, struct rows rows, bool quick, double store_bytes) {
    struct product product = {scene, rows, quick ? scene->quick_gram : scene->gram,
                              .symmetric = {.points = {quick ? scene->quick_train : scene->train, 0, rows.n},
                                            .share = (size_t)rows.group->rank,
                                            .shares = (size_t)rows.group->size}};
    product.symmetric.store_room = (size_t)store_bytes / product.gram->code->scalar_size;
    product.symmetric.store = allocate_aligned((size_t)store_bytes, 1, "kernel values");
    prefer_huge_pages(product.symmetric.store, (size_t)store_bytes);
    return product;
}

void product_clear(struct product *product) {
    free(product->symmetric.store);
    product->symmetric = (struct symmetric){0};
}

/* K = X X' */
static void apply_linear(const struct product *product, const double *block, size_t width, double *out) {
    const struct rows rows = product->rows;
    const size_t d = product->scene->train->d;
    const double *x = (const double *)product->scene->train->points + rows.first * d;
    double *primal = allocate(d * width, sizeof *primal);
    algebra_multiply(d, width, rows.count, 1, plain(x, d), plain(block, rows.count), 1, primal);
    group_sum(rows.group, primal, d * width);
    algebra_multiply(rows.count, width, d, 1, flipped(x, d), plain(primal, d), 0, out);
    free(primal);
}

static void apply_tiles(struct product *product, const double *block, struct extent extent, double *out) {
    const size_t width = extent.width, n = product->rows.n;
    struct symmetric *symmetric = &product->symmetric;
    double *whole = allocate_doubles(2 * n * width, "weights");
    rows_gather(product->rows, width, block, whole);
    symmetric->width = width;
    symmetric->depth = extent.depth;
    symmetric->reach = extent.reach;
    symmetric->weights = whole;
    symmetric->sums = whole + n * width;
    product->gram->code->symmetric(product->gram, symmetric);
    rows_scatter_sum(product->rows, width, symmetric->sums, out);
    free(whole);
}

void product_apply_part(struct product *product, double ridge, const double *block, struct extent extent, double *out) {
    if (product->gram->kernel.type->linear)
        apply_linear(product, block, extent.width, out);
    else
        apply_tiles(product, block, extent, out);
    for (size_t at = 0; at < product->rows.count * extent.width; at++)
        out[at] += ridge * block[at];
}

void product_apply(struct product *product, double ridge, const double *block, size_t width, double *out) {
    product_apply_part(product, ridge, block, (struct extent){width, product->rows.n, product->rows.n}, out);
}

struct product_cost product_cost(const struct system *system, size_t n, size_t width, bool quick, int ranks,
                                 double spare) {
    const struct kernel *kernel = system->kernel;
    const double rows = (double)n, columns = (double)width, d = (double)system->train->d;
    if (kernel->type->linear) {
        const double seconds = rows * d * (4 * columns / gram_flop_rate() + 16 * READ_SECONDS) / ranks;
        return (struct product_cost){seconds, seconds, .bytes = sizeof(double) * d * columns};
    }
    const bool single = quick && gram_has_single(kernel);
    const double size = single ? sizeof(float) : sizeof(double), values = (rows / 2 + 200) * (rows + 200) / ranks;
    const double evaluate = (single ? gram_single_seconds : gram_seconds)(kernel, system->train->d);
    const double multiply = 0.45 * size * columns / gram_flop_rate();
    const double whole = 1.05 * values * size;
    const double most = evaluate > DEAR_SECONDS && d > LOW_D_MAX ? DEAR_STORE_BYTES_MAX : STORE_BYTES_MAX;
    const double store = evaluate > size * WRITE_SECONDS ? fmax(0, fmin(whole, fmin(spare, most))) : 0;
    const double shared = rows * columns * (3e-9 + (ranks > 1) * 16 * SEND_SECONDS) + columns * 1e-5 * log2(ranks);
    return (struct product_cost){
        .first = values * (evaluate + multiply) + store * WRITE_SECONDS + shared,
        .later = values * (evaluate * (1 - store / whole) + multiply) + store * READ_SECONDS + shared,
        .bytes = rows * columns * 3 * sizeof(double) + store,
        .store_bytes = store,
    };
}
