#include "solve/krylov/shifted.h"

#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"

static size_t square_of(const struct shifted *shifted) { return shifted->lanczos->width * shifted->lanczos->width; }
static double *diagonal_of(const struct shifted *shifted, size_t block) {
    return shifted->blocks + 2 * square_of(shifted) * block;
}
static double *below(const struct shifted *shifted, size_t block) {
    return diagonal_of(shifted, block) + square_of(shifted);
}

bool shifted_advance(struct shifted *shifted) {
    const struct lanczos *lanczos = shifted->lanczos;
    const size_t pair = 2 * square_of(shifted);
    shifted->blocks = reserve(shifted->blocks, &shifted->capacity, pair * lanczos->steps, sizeof(double));
    for (; shifted->steps < lanczos->steps; shifted->steps++) {
        const size_t block = shifted->steps, order = lanczos_within(lanczos, block);
        double *diagonal = memcpy(diagonal_of(shifted, block), lanczos->blocks + pair * block, pair * sizeof(double));
        for (size_t j = 0; j < order; j++)
            diagonal[j + j * order] += shifted->ridge;
        if (block > 0)
            algebra_add_square(order, lanczos->width, -1, plain(below(shifted, block - 1), order), diagonal, order);
        if (!algebra_factor(order, diagonal))
            return false;
        algebra_divide_right(lanczos_within(lanczos, block + 1), order, flipped(diagonal, order), below(shifted, block),
                             lanczos_within(lanczos, block + 1));
    }
    return true;
}

void shifted_clear(struct shifted *shifted) {
    free(shifted->blocks);
    *shifted = (struct shifted){shifted->lanczos, shifted->ridge, 0, 0, nullptr};
}

/* out = keep out - (the rows' part in the block before this one) (the factor's block between the two)' */
static void carry(const struct shifted *shifted, size_t block, size_t count, const double *rows, double keep,
                  double *out) {
    const size_t width = shifted->lanczos->width, order = lanczos_within(shifted->lanczos, block);
    if (order > 0)
        algebra_multiply(count, order, width, -1, plain(rows + (block - 1) * width * count, count),
                         flipped(below(shifted, block - 1), order), keep, out);
}

void shifted_forward(const struct shifted *shifted, size_t count, double *rows) {
    for (size_t block = 0; block < shifted->steps; block++) {
        const size_t order = lanczos_within(shifted->lanczos, block);
        double *part = rows + lanczos_before(shifted->lanczos, block) * count;
        if (block > 0)
            carry(shifted, block, count, rows, 1, part);
        algebra_divide_right(count, order, flipped(diagonal_of(shifted, block), order), part, count);
    }
}

void shifted_back(const struct shifted *shifted, size_t steps, size_t count, double *rows) {
    for (size_t block = steps; block-- > 0;) {
        const size_t order = lanczos_within(shifted->lanczos, block),
                     next = lanczos_within(shifted->lanczos, block + 1);
        double *part = rows + lanczos_before(shifted->lanczos, block) * count;
        if (block + 1 < steps)
            algebra_multiply(count, order, next, -1, plain(part + order * count, count),
                             plain(below(shifted, block), next), 1, part);
        algebra_divide_right(count, order, plain(diagonal_of(shifted, block), order), part, count);
    }
}

void shifted_residuals(const struct shifted *shifted, size_t steps, size_t count, const double *rows, double *out) {
    carry(shifted, steps, count, rows, 0, out);
}
