/* Exact solves on the first points of A = K + ridge I, which keep the residuals there at 0.
 *
 * They remove the large eigenvalues that a sparse preconditioner leaves in smooth directions (A-DEF2 of Tang, Nabben,
 * Vuik and Erlangga, 2009). Their columns of A come from the product that iterates, so thousands of points take
 * no memory but their own factor's. */
#ifndef TEMPERED_SOLVE_KRYLOV_DEFLATION_H
#define TEMPERED_SOLVE_KRYLOV_DEFLATION_H

#include "solve/krylov/product.h"

struct deflation {
    struct rows rows;
    size_t order;
    double ridge, *factor;
};

/** Collective, like the rest. Returns false if A's leading block has no Cholesky factor. */
bool deflation_start(struct deflation *deflation, const struct scene *scene, struct rows rows, double ridge,
                     size_t order);
void deflation_clear(struct deflation *deflation);

/** Changes the weights on the first points so that the residuals vanish there, and updates the residuals. */
void deflation_settle(const struct deflation *deflation, struct product *product, size_t width, double *weights,
                      double *residuals);

/** Sets a step on the first points so that it would make the residuals vanish there. */
void deflation_complete(const struct deflation *deflation, struct product *product, size_t width,
                        const double *residuals, double *step);

struct part_cost deflation_cost(const struct system *system, size_t n, size_t width, size_t order, int ranks);

#endif
