/* What a kernel's own values along a meridian tell about its spectrum on the sphere. */
#ifndef TEMPERED_THEORY_MERIDIAN_H
#define TEMPERED_THEORY_MERIDIAN_H

#include "kernels/kernel.h"
#include "spectrum/spectrum.h"
#include "theory/profile.h"

/** k(x, x), which is the sum of all eigenvalues. */
double meridian_trace(const struct kernel *kernel);

/** The degree of a formula kernel that is a polynomial in x.z on the sphere; otherwise infinite. */
double meridian_degree(const struct kernel *kernel);

/** The power of the distance in the kernel's roughest term: 0 for a jump, infinite if it is smooth, and NaN if that
 *  cannot be told. */
double meridian_cusp(const struct kernel *kernel);

/** The last even and odd levels that have an eigenvalue. */
void meridian_last_levels(const struct kernel *kernel, double last[2]);

/** The trace's share on each level, as far as double precision shows it. A level that is lost in rounding is 0 in the
 *  best version only. False if the kernel is not positive definite. */
bool meridian_masses(const struct kernel *kernel, struct profile versions[VERSIONS]);

#endif
