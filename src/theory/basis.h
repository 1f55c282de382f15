/* One kernel's spectrum on one kind of data, however it is found. */
#ifndef TEMPERED_THEORY_BASIS_H
#define TEMPERED_THEORY_BASIS_H

#include "theory/sampled.h"
#include "theory/sphere.h"

/** Predictions that rest on quadrature are given if its two versions agree within this share. */
#define THEORY_DOUBT 1e-2

struct basis;

/** `reach` is the largest n that will be asked for. All three borrow their arguments, but for `values`. */
struct basis *basis_on_sphere(const struct kernel *kernel, const struct profile energies[VERSIONS], double reach);
struct basis *basis_of_features(const struct data *data, double reach);

/** Takes over what sampled_decompose wrote for `rows` rows, or NULL if there is no sample. */
struct basis *basis_of_sample(const struct kernel *kernel, const struct data *data, double *values, size_t rows);
void basis_free(struct basis *basis);

void basis_learning(struct basis *basis, double n, double ridge, struct learning versions[VERSIONS]);

/** The best version, if the check bears it out at this noise. */
struct learning learning_agreed(const struct learning versions[VERSIONS], double noise);

/** The largest n that an estimate from a sample can be trusted for; NaN if the spectrum is not such an estimate. */
double basis_reach(const struct basis *basis, double ridge);

struct decay basis_decay(struct basis *basis);

struct listed_level {
    double level; /**< the degree on the sphere, and otherwise counted from 1 */
    double log_eigenvalue, multiplicity;
    double coefficient; /**< the target's norm in it; NaN if that is not known */
};

/** False past the last level that is known. */
bool basis_level(const struct basis *basis, double index, struct listed_level *level);

#endif
