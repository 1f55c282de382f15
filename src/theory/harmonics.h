/* Spherical harmonics in R^d, and a kernel's eigenvalue on those of one degree, its level. */
#ifndef TEMPERED_THEORY_HARMONICS_H
#define TEMPERED_THEORY_HARMONICS_H

#include "kernels/series.h"

/** The number of harmonics of a level: exact up to 2^53, and infinite past the range of doubles. */
double harmonics_count(double d, double level);
double harmonics_log_count(double d, double level);

/** The number in levels `level`, `level` - 2, ...; 0 for a negative one. */
double harmonics_up_to(double d, double level);

/** The eigenvalue's logarithm, to about 1e-10. `odd` is the level's parity, which a huge level does not show. */
double harmonics_log_eigenvalue(const struct series *series, double d, double level, bool odd);

#endif
