/* The Gram matrix times a few columns, from its lower triangle alone: each tile is used as it is and transposed.
 *
 * The rows go in bands whose points, weights and sums stay in the second-level cache. A band's part of a strip of
 * columns is one unit of work, and the units are dealt out to the shares in turn. */
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/variant.h"

/* Sums in working precision move to double after so many terms. */
static constexpr int BAND = 1536;
static constexpr int TERMS = 1024;

struct pass {
    struct gram *gram;
    struct symmetric *product;
    struct sheaf weights, band_sums;
    scalar *lanes;
    size_t cached; /* values of the store so far */
};

static struct sheaf from_row(struct sheaf sheaf, size_t row) {
    return (struct sheaf){(scalar *)sheaf.values + row, sheaf.stride};
}

/* Has no values unless they are `needed` or stored. */
static struct tile tile_of(struct pass *pass, struct span rows, struct span columns, bool needed) {
    const struct gram *gram = pass->gram;
    const struct symmetric *product = pass->product;
    struct tile tile = gram->tile;
    tile.rows = round_up(rows.count, LANES);
    tile.columns = columns.count;
    pass->cached += tile.rows * tile.columns;
    if (pass->cached <= product->store_room)
        tile.value = (scalar *)product->store + pass->cached - tile.rows * tile.columns;
    if (pass->cached <= product->store_room ? product->stored : !needed)
        return tile;
    VARIANT(measure)(&gram->kernel, rows, columns, &tile);
    gram->kernel.type->evaluate(&gram->kernel, &tile);
    for (size_t j = 0; rows.count < tile.rows && j < tile.columns; j++)
        memset((scalar *)tile.value + j * tile.rows + rows.count, 0, (tile.rows - rows.count) * sizeof(scalar));
    return tile;
}

static void multiply_strip(struct pass *pass, struct span band, struct span strip) {
    const struct symmetric *product = pass->product;
    const size_t height = pass->gram->tile_rows, width = product->width;
    memset(pass->lanes, 0, strip.count * width * sizeof(real));
    for (size_t i = larger(band.first, strip.first / height * height); i < band.first + band.count; i += height) {
        const bool forward = strip.first < product->depth && i < product->reach;
        const bool transposed = i > strip.first && i < product->depth && strip.first < product->reach;
        const struct tile tile = tile_of(pass, span_part(band, i - band.first, height), strip, forward || transposed);
        const struct sheaf weights = from_row(pass->weights, strip.first),
                           sums = from_row(pass->band_sums, i - band.first);
        if (forward)
            VARIANT(multiply)(&tile, strip.count, weights, sums, width);
        if (transposed)
            VARIANT(multiply_transposed)(&tile, from_row(pass->weights, i), pass->lanes, width);
    }
    for (size_t c = 0; c < width; c++)
        for (size_t j = 0; j < strip.count; j++)
            product->sums[strip.first + j + c * product->points.count] +=
                real_sum(real_load(pass->lanes + (j + c * strip.count) * LANES));
}

static void flush_band(const struct pass *pass, struct span band) {
    for (size_t c = 0; c < pass->product->width; c++) {
        scalar *from = (scalar *)pass->band_sums.values + c * pass->band_sums.stride;
        double *to = pass->product->sums + band.first + c * pass->product->points.count;
#pragma omp simd
        for (size_t i = 0; i < band.count; i++)
            to[i] += from[i];
        memset(from, 0, pass->band_sums.stride * sizeof *from);
    }
}

static struct sheaf sheaf_new(size_t rows, size_t width) {
    const size_t stride = gram_stride(rows), bytes = stride * width * sizeof(scalar);
    return (struct sheaf){memset(allocate_aligned(stride * width, sizeof(scalar), "weights"), 0, bytes), stride};
}

static void multiply_bands(struct pass *pass) {
    const struct symmetric *product = pass->product;
    const size_t step = pass->gram->tile_columns, height = pass->gram->tile_rows;
    const size_t wanted = smaller(product->depth, round_up(product->reach, height));
    for (size_t first = 0, turn = product->share; first < product->points.count; first += BAND) {
        const struct span band = span_part(product->points, first, BAND);
        const size_t end = smaller(first + band.count, product->store_room ? SIZE_MAX : wanted);
        size_t terms = 0;
        for (; turn * step < end; turn += product->shares) {
            multiply_strip(pass, band, span_part(product->points, turn * step, step));
            terms += step;
            if (terms % TERMS < step || (turn + product->shares) * step >= end)
                flush_band(pass, band);
        }
        turn -= (end + step - 1) / step;
    }
}

void VARIANT(symmetric)(struct gram *gram, struct symmetric *product) {
    const size_t n = product->points.count, width = product->width;
    struct pass pass = {gram,
                        product,
                        sheaf_new(n, width),
                        sheaf_new(BAND, width),
                        allocate_aligned(gram->tile_columns * width, sizeof(real), "sums"),
                        0};
    for (size_t c = 0; c < width; c++)
        for (size_t i = 0; i < n; i++)
            ((scalar *)pass.weights.values)[i + c * pass.weights.stride] = (scalar)product->weights[i + c * n];
    memset(product->sums, 0, n * width * sizeof *product->sums);
#if defined(INTRINSIC) && defined(VECTOR_SINGLE) /* subnormal numbers are slow, and below anything that counts here */
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    multiply_bands(&pass);
    _mm_setcsr(mode);
#else
    multiply_bands(&pass);
#endif
    product->stored = true;
    free(pass.lanes);
    free(pass.band_sums.values);
    free(pass.weights.values);
}
