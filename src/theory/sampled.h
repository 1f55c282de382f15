/* The theory from the Gram matrix of a sample, for data whose spectrum is not known.
 *
 * The matrix's eigenvalues mu, over its N rows, are a biased estimate of the spectrum. But the theory describes that
 * matrix too: with a ridge z it has kappa = 1 / sum 1 / (mu + z), and sum mu / (mu + z) equals the true sum of L at
 * that kappa. So the sums that the equations need can be read off for any kappa at which the sample has rows to spare.
 * That fails where eigenfunctions are heavy-tailed, which shows as a difference between the sample and its first half.
 */
#ifndef TEMPERED_THEORY_SAMPLED_H
#define TEMPERED_THEORY_SAMPLED_H

#include "data/data.h"
#include "kernels/kernel.h"
#include "spectrum/learning.h"
#include "theory/profile.h"

/** Sets N values each: the eigenvalues, falling; the labels' square along each eigenvector; and both of those for the
 * first half of the sample. Values are NaN if the matrix is not positive semidefinite. */
static constexpr int SAMPLED_ARRAYS = 3;
void sampled_decompose(const struct kernel *kernel, const struct sample *sample, double *values);

struct gram_spectrum {
    size_t rows;
    size_t rank; /**< how many eigenvalues are above rounding */
    const double *eigenvalues, *squares;
};

struct sampled {
    struct gram_spectrum versions[VERSIONS]; /**< the check is the first half */
    bool complete;                           /**< both have reached the kernel's rank */
    double least_z;                          /**< down to which the two agree */
};

/** Borrows what sampled_decompose wrote. `rank` is the kernel's. */
struct sampled sampled_from(const double *values, size_t rows, double rank);

/** The largest n that the estimate can be trusted for. */
double sampled_reach(const struct sampled *sampled, double ridge);

/** Absent beyond that n. */
struct learning sampled_learning(const struct sampled *sampled, size_t version, double n, double ridge);

#endif
