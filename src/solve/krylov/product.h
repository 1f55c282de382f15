/* K + ridge I times a block, without the matrix. */
#ifndef TEMPERED_SOLVE_KRYLOV_PRODUCT_H
#define TEMPERED_SOLVE_KRYLOV_PRODUCT_H

#include "solve/krylov/scene.h"

/** A rank keeps up to so many bytes of kernel values between products, if they are dearer to compute than to read. */
static constexpr double STORE_BYTES_MAX = 1e9;

/** And so many where each takes more than DEAR_SECONDS, as in hundreds of dimensions. */
static constexpr double DEAR_STORE_BYTES_MAX = 8e9;
static constexpr double DEAR_SECONDS = 4e-9;

struct product {
    const struct scene *scene;
    struct rows rows;
    struct gram *gram;
    struct symmetric symmetric;
};

/** `quick` asks for the scene's quick precision. `store_bytes` is what product_cost gave. */
struct product product_start(const struct scene *scene, struct rows rows, bool quick, double store_bytes);
void product_clear(struct product *product);

/** Collective. */
void product_apply(struct product *product, double ridge, const double *block, size_t width, double *out);

/** The block is 0 from row `depth` on, and `out` is wanted only before row `reach`. */
struct extent {
    size_t width, depth, reach;
};

void product_apply_part(struct product *product, double ridge, const double *block, struct extent extent, double *out);

struct product_cost {
    double first, later; /**< seconds */
    double bytes, store_bytes;
};

/** For a rank that has `spare` bytes for a store. */
struct product_cost product_cost(const struct system *system, size_t n, size_t width, bool quick, int ranks,
                                 double spare);

#endif
