/* A rough model of a Gram matrix's spectrum, from which the cost model foresees iterations. Where it is wrong a solver
 * gives up in time, so it decides speed and never a result. */
#ifndef TEMPERED_SOLVE_KRYLOV_FORECAST_H
#define TEMPERED_SOLVE_KRYLOV_FORECAST_H

#include "solve/krylov/preconditioner.h"

/** The preconditioner for points of this dimension. */
struct design forecast_design(const struct system *system, const struct fit *fit, double dimension, int ranks);

/** The iterations of cg_solve with so many columns. */
double forecast_iterations(const struct system *system, const struct fit *fit, struct design design, size_t width);

/** The steps of Lanczos's method with so many columns, which may be more than it takes to span everything. */
double forecast_steps(const struct system *system, const struct fit *fit, size_t width);

/** A rough guess at the bits of precision that a fit needs, where no spectrum tells; 0 if there is none. */
double forecast_bits(const struct system *system, const struct fit *fit);

#endif
