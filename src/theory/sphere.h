/* One kernel's spectrum on the sphere, with a target's energies. */
#ifndef TEMPERED_THEORY_SPHERE_H
#define TEMPERED_THEORY_SPHERE_H

#include "kernels/kernel.h"
#include "spectrum/learning.h"
#include "theory/profile.h"

struct sphere;

/** Borrows the energies. `reach` is the largest n that will be asked for. nullptr if the kernel has no spectrum. */
struct sphere *sphere_new(const struct kernel *kernel, const struct profile energies[VERSIONS], double reach);
void sphere_free(struct sphere *sphere);

/** What one version of the profiles predicts. */
struct learning sphere_learning(struct sphere *sphere, size_t version, double n, double ridge);

/** Whether the two versions can differ. */
bool sphere_in_doubt(const struct sphere *sphere);

/** NaN if it is not known. */
double sphere_log_eigenvalue(const struct sphere *sphere, double level);

struct decay sphere_decay(const struct sphere *sphere);

/** The decay that a kernel's cusp gives on a manifold of this dimension (Widom, 1963), without the target's part. */
struct decay decay_of_cusp(double cusp, double dimension);

#endif
