/* A sparse triangular G with G'G close to the inverse of A = K + ridge I. Each row regresses a point on its nearest
 * earlier ones (Vecchia's factor). */
#ifndef TEMPERED_SOLVE_KRYLOV_VECCHIA_H
#define TEMPERED_SOLVE_KRYLOV_VECCHIA_H

#include "solve/krylov/scene.h"

struct vecchia {
    struct rows rows;
    size_t own, length; /**< this rank's rows of G, and the entries in each */
    uint32_t *points;
    float *entries;
};

/** Collective. Returns false if a neighbourhood is singular. `damping` shrinks the regressions. */
bool vecchia_start(struct vecchia *vecchia, const struct scene *scene, struct rows rows, double ridge,
                   size_t neighbours, double damping);
void vecchia_clear(struct vecchia *vecchia);

/** Collective. out = G'G block */
void vecchia_apply(const struct vecchia *vecchia, const double *block, size_t width, double *out);

struct part_cost vecchia_cost(const struct system *system, size_t n, size_t width, size_t neighbours, int ranks);

#endif
