/* An approximate inverse of A = K + ridge I.
 *
 * A = V V' + S, where V has low rank and S is what remains, the ridge included. A sparse triangular G with G'G close to
 * inv(S) comes from regressing each point on its nearest earlier ones (Vecchia's factor). With W = G V, the inverse of
 * V V' + inv(G'G) is G' (I - W inv(I + W'W) W') G. */
#ifndef TEMPERED_SOLVE_KRYLOV_PRECONDITIONER_H
#define TEMPERED_SOLVE_KRYLOV_PRECONDITIONER_H

#include "solve/krylov/scene.h"

struct design {
    size_t rank, neighbours;
    /** Shrinks the regressions. In many dimensions no few neighbours screen off the rest, and full ones do harm. */
    double damping;
};

struct preconditioner;

/** Collective. NULL if a small part of A shows that double precision cannot tell it from a singular matrix. */
struct preconditioner *preconditioner_new(const struct scene *scene, struct rows rows, double ridge,
                                          struct design design);
void preconditioner_free(struct preconditioner *preconditioner);

/** Collective. */
void preconditioner_apply(const struct preconditioner *preconditioner, const double *block, size_t width, double *out);

struct preconditioner_cost {
    double build, apply; /**< seconds */
    double bytes;
};

struct preconditioner_cost preconditioner_cost(const struct system *system, size_t n, size_t width,
                                               struct design design, int ranks);

#endif
