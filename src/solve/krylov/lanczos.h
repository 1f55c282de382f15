/* Block Lanczos: an orthonormal basis Q of the space that K and the labels span, in which K is a block tridiagonal
 * matrix T. Adding a ridge to K only adds it to T, so one basis serves every ridge. */
#ifndef TEMPERED_SOLVE_KRYLOV_LANCZOS_H
#define TEMPERED_SOLVE_KRYLOV_LANCZOS_H

#include "solve/krylov/product.h"

struct lanczos {
    struct product *product;
    struct rows rows;
    size_t width; /**< of each block of Q, but for the last that n has room for */
    size_t steps; /**< the blocks of T. Q has one more, unless it spans everything */
    double *basis;
    /** For each step, width^2 numbers for T's block on the diagonal and as many for the one below it. */
    double *blocks;
    double *start; /**< labels' Q, for the first block */
    double norm;   /**< about that of T */
    size_t basis_capacity, block_capacity;
};

/** Collective, like the next. `width` is at least that of the block of labels. */
struct lanczos lanczos_start(struct product *product, const double *labels, size_t label_width, size_t width);
void lanczos_step(struct lanczos *lanczos);
void lanczos_clear(struct lanczos *lanczos);

/** The columns of Q before a block, and in it. */
static inline size_t lanczos_before(const struct lanczos *lanczos, size_t block) {
    return smaller(block * lanczos->width, lanczos->rows.n);
}
static inline size_t lanczos_within(const struct lanczos *lanczos, size_t block) {
    return lanczos_before(lanczos, block + 1) - lanczos_before(lanczos, block);
}

static inline double *lanczos_columns(const struct lanczos *lanczos, size_t block) {
    return lanczos->basis + lanczos_before(lanczos, block) * lanczos->rows.count;
}

static inline bool lanczos_is_complete(const struct lanczos *lanczos) {
    return lanczos_within(lanczos, lanczos->steps) == 0;
}

#endif
