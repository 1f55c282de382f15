/* An approximate inverse of A = K + ridge I: either nystrom.h's, or vecchia.h's together with deflation.h. */
#ifndef TEMPERED_SOLVE_KRYLOV_PRECONDITIONER_H
#define TEMPERED_SOLVE_KRYLOV_PRECONDITIONER_H

#include "solve/krylov/product.h"

struct design {
    size_t rank; /**< serves if there are no neighbours */
    size_t neighbours, deflated;
    /** Shrinks the regressions. In many dimensions no few neighbours screen off the rest, and full ones do harm. */
    double damping;
};

struct preconditioner;

/** Collective. nullptr if a small part of A shows that double precision cannot tell it from a singular matrix. */
struct preconditioner *preconditioner_new(const struct scene *scene, struct rows rows, double ridge,
                                          struct design design);
void preconditioner_free(struct preconditioner *preconditioner);

/** Collective. Moves the weights to a start that suits it, and updates their residuals. Returns whether it did. */
bool preconditioner_settle(const struct preconditioner *preconditioner, struct product *product, size_t width,
                           double *weights, double *residuals);

/** Collective. */
void preconditioner_apply(const struct preconditioner *preconditioner, struct product *product, const double *block,
                          size_t width, double *out);

struct part_cost preconditioner_cost(const struct system *system, size_t n, size_t width, struct design design,
                                     int ranks);

#endif
