/* The inverse of V V' + D, which is close to A = K + ridge I. V has low rank and comes from K's columns at a few
 * landmarks (Nystrom's factor), and D is the diagonal of what remains.
 *
 * With G = 1 / sqrt D and W = G V, the inverse is G (I - W inv(I + W'W) W') G. */
#ifndef TEMPERED_SOLVE_KRYLOV_NYSTROM_H
#define TEMPERED_SOLVE_KRYLOV_NYSTROM_H

#include "solve/krylov/scene.h"

struct nystrom {
    struct rows rows;
    size_t rank;
    double *scales, *low; /**< this rank's rows of G, and of W one after the other */
    double *core;         /**< the Cholesky factor of I + W'W */
};

/** Collective. Takes a rank below `most` if that is enough. Returns false if A is singular. */
bool nystrom_start(struct nystrom *nystrom, const struct scene *scene, struct rows rows, double ridge, size_t most);
void nystrom_clear(struct nystrom *nystrom);

/** Collective. */
void nystrom_apply(const struct nystrom *nystrom, const double *block, size_t width, double *out);

struct part_cost nystrom_cost(const struct system *system, size_t n, size_t width, size_t most, int ranks);

#endif
