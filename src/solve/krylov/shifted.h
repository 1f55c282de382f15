/* The Cholesky factor of T + ridge I, which grows with Lanczos's basis Q. Vectors in that basis are the rows of an
 * array, so that each block's part of them lies together. Nothing here is collective. */
#ifndef TEMPERED_SOLVE_KRYLOV_SHIFTED_H
#define TEMPERED_SOLVE_KRYLOV_SHIFTED_H

#include "solve/krylov/lanczos.h"

struct shifted {
    const struct lanczos *lanczos;
    double ridge;
    size_t steps, capacity;
    double *blocks; /**< laid out like T's */
};

/** Catches up with the basis. Returns false if T + ridge I is not positive definite. */
bool shifted_advance(struct shifted *shifted);
void shifted_clear(struct shifted *shifted);

/** Two halves of replacing `count` rows by their product with the inverse. The second may take only the leading
 *  `steps` blocks, and gives the solution of that step. */
void shifted_forward(const struct shifted *shifted, size_t count, double *rows);
void shifted_back(const struct shifted *shifted, size_t steps, size_t count, double *rows);

/** From rows after shifted_forward: the residuals of the solution of `steps` steps, in block `steps` of Q. */
void shifted_residuals(const struct shifted *shifted, size_t steps, size_t count, const double *rows, double *out);

#endif
