/* One kernel's spectrum on one kind of data, however it is found. */
#ifndef TEMPERED_THEORY_BASIS_H
#define TEMPERED_THEORY_BASIS_H

#include "theory/sampled.h"
#include "theory/sphere.h"

struct basis;

/** For a method without a kernel. It predicts nothing. */
struct basis *basis_unknown(void);

/** `reach` is the largest n that will be asked for. All three borrow their arguments, but for `values`. */
struct basis *basis_on_sphere(const struct kernel *kernel, const struct profile energies[VERSIONS], double reach);
struct basis *basis_of_features(const struct data *data, double reach);

/** Takes over what sampled_decompose wrote for `rows` rows, or nullptr if there is no sample. */
struct basis *basis_of_sample(const struct kernel *kernel, const struct data *data, double *values, size_t rows);
void basis_free(struct basis *basis);

/** A prediction in its two versions, and the share by which they may differ. */
struct prediction {
    struct learning versions[VERSIONS];
    double doubt;
};

struct prediction basis_predict(struct basis *basis, double n, double ridge);

/** The best version, if the check bears out its excess at this noise. */
struct learning prediction_at(const struct prediction *prediction, double noise);

/** Its bias, if the check also bears that out, however small a part of the excess it is. */
double prediction_bias2(const struct prediction *prediction, double noise);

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
