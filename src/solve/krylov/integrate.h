/* Label noise integrated out by conjugate gradients: a solve for each test point. */
#ifndef TEMPERED_SOLVE_KRYLOV_INTEGRATE_H
#define TEMPERED_SOLVE_KRYLOV_INTEGRATE_H

#include "solve/krylov/cg.h"

/** Collective. Sets the solution's gains and their error. `noise_gain` is the size of the weights for noise. */
enum record_status integrate_noise(struct equations *equations, double noise_gain, struct solution *solution);

/** About how many columns that solves for. */
double integrate_columns(const struct system *system, const struct fit *fit);

#endif
