/* What a kernel's own values along a meridian tell about its spectrum on the sphere. */
#ifndef TEMPERED_THEORY_MERIDIAN_H
#define TEMPERED_THEORY_MERIDIAN_H

#include "kernels/kernel.h"
#include "spectrum/spectrum.h"
#include "theory/profile.h"

/** k(x, x), which is the sum of all eigenvalues. */
double meridian_trace(const struct kernel *kernel);

/** The trace's share on each level, as far as double precision shows it. False if the kernel is not positive
 *  definite. */
bool meridian_masses(const struct kernel *kernel, struct profile versions[VERSIONS]);

/** The power of the distance in the kernel's roughest term: 0 for a jump, infinite if it is smooth, and NaN if that
 *  cannot be told. */
double meridian_cusp(const struct kernel *kernel);

#endif
