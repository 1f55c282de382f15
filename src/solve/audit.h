/* How far a direct solve in double precision can be trusted. */
#ifndef TEMPERED_SOLVE_AUDIT_H
#define TEMPERED_SOLVE_AUDIT_H

#include "kernels/gram.h"
#include "solve/solver.h"

/** The residual is measured on so many rows, spread over the system. */
enum { AUDITED_ROWS = 32 };

/** Collective. From alpha (n x width, on every rank) and the kernel's `diagonal`, sets the solution's status and
 *  each column's train_mse, residual and perturbation. */
void audit_solution(const struct system *system, const struct group *group, struct gram *gram,
                    const struct cloud *train, const double *diagonal, const double *alpha, struct solution *solution);

#endif
