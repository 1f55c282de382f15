/* Means of labels, weighted by a kernel, at some queries and over more and more of a trial's training points. */
#ifndef TEMPERED_SOLVE_LOCAL_SMOOTHER_H
#define TEMPERED_SOLVE_LOCAL_SMOOTHER_H

#include "data/data.h"
#include "kernels/kernel.h"

/** For labels of `width` columns. Query i is training point i + `offset`, if that is not negative. Borrows the queries.
 */
struct smoother *smoother_new(const struct kernel *kernel, const struct sample *queries, ptrdiff_t offset,
                              size_t width);
void smoother_free(struct smoother *smoother);

/** Adds the next training points. Their labels are by columns. */
void smoother_add(struct smoother *smoother, const struct sample *points, const double *labels);

/** Of weights that add up to 1. */
struct spread {
    double squares;
    double own; /**< that on a query's own training point, or 0 */
};

/** Sets means[c * stride] for each column. False if the weights do not allow it. */
bool smoother_means(const struct smoother *smoother, size_t query, double *means, size_t stride, struct spread *spread);

#endif
