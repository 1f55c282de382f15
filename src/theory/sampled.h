/* The theory from the Gram matrix of a sample, for data whose spectrum is not known.
 *
 * The matrix's eigenvalues mu, over its N rows, are a biased estimate of the spectrum. But the theory describes that
 * matrix too: with a ridge z it has kappa = 1 / sum 1 / (mu + z), and sum mu / (mu + z) equals the true sum of L at
 * that kappa. So the sums that the equations need can be read off for any kappa at which the sample has rows to spare.
 */
#ifndef TEMPERED_THEORY_SAMPLED_H
#define TEMPERED_THEORY_SAMPLED_H

#include "data/data.h"
#include "kernels/kernel.h"
#include "spectrum/learning.h"

/** Sets values[0 .. N) to the eigenvalues, falling, and values[N .. 2N) to the labels' square along each eigenvector.
 *  All are NaN if the matrix is not positive semidefinite. */
void sampled_decompose(const struct kernel *kernel, const struct sample *sample, double *values);

struct sampled {
    size_t rows;
    size_t rank; /**< `rows`, unless the eigenvalues end at a clear gap */
    const double *eigenvalues, *squares;
    double least_z;
};

/** Borrows what sampled_decompose wrote. */
struct sampled sampled_from(const double *values, size_t rows);

/** The largest n that the estimate can be trusted for. */
double sampled_reach(const struct sampled *sampled, double ridge);

/** Absent beyond that n. */
struct learning sampled_learning(const struct sampled *sampled, double n, double ridge);

#endif
