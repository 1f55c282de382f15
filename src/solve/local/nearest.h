/* The exact nearest neighbours of some queries, among more and more of a trial's training points.
 *
 * Distances that agree to 12 digits tie, and the earlier training point wins. The points are in random order, so that
 * favours no label. Each rank of the group searches its own part of the points, and answers for its own part of the
 * queries. */
#ifndef TEMPERED_SOLVE_LOCAL_NEAREST_H
#define TEMPERED_SOLVE_LOCAL_NEAREST_H

#include "base/group.h"
#include "data/data.h"

/** For up to k neighbours. Borrows its arguments. */
struct nearest *nearest_new(const struct supply *supply, const struct sample *queries, size_t k,
                            const struct group *group);
void nearest_free(struct nearest *nearest);

/** Collective. Takes the points up to n, which never falls. */
void nearest_extend(struct nearest *nearest, size_t n);

/** Lists k of them, at most n, in no order, for a query of this rank's group_part. */
void nearest_list(struct nearest *nearest, size_t query, size_t k, size_t *indices);

double nearest_bytes(size_t queries, size_t d, size_t k);

/** For one rank's n points. */
double nearest_seconds(size_t queries, size_t d, double dimension, size_t k, double n);

#endif
