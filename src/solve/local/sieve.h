/* Finds the training points that may be near each of a fixed set of queries, as they stream past.
 *
 * There are usually far fewer queries than training points, and only the queries are kept. In low d they are in a k-d
 * tree, whose boxes reach as far as their queries still look, and a batch of points is sorted down it. In high d every
 * pair is tried, by the BLAS. A gap is a squared distance in the sieve's own units, computed in single precision. */
#ifndef TEMPERED_SOLVE_LOCAL_SIEVE_H
#define TEMPERED_SOLVE_LOCAL_SIEVE_H

#include "data/data.h"
#include "kernels/cloud.h"

/** Gets some of a batch's points, by their place in it, that are within a query's limit. Returns its new limit. */
typedef float sieve_taker(void *context, size_t query, const struct candidate *found, size_t count);

/** Borrows the queries. Their limits start out infinite. */
struct sieve *sieve_new(const struct sample *queries);
void sieve_free(struct sieve *sieve);

/** The most points that a batch may have. */
size_t sieve_batch(size_t queries, size_t d);

void sieve_pass(struct sieve *sieve, const struct supply *supply, struct interval batch, sieve_taker *take,
                void *context);

/** Of two points whose gaps differ by more than this, the one with the smaller gap is truly nearer. `gap` is either. */
float sieve_doubt(const struct sieve *sieve, size_t query, float gap);

/** In double precision, and the same on any processor. It overwrites the point. */
double sieve_exact_gap(const struct sieve *sieve, size_t query, double *point);

double sieve_bytes(size_t queries, size_t d);

/** An estimate for one point, where a query's limit holds this share of all points. */
double sieve_seconds(size_t queries, size_t d, double dimension, double share);

#endif
