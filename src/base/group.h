/* A worker group: the ranks that solve one task together, laid out as a BLACS grid. */
#ifndef TEMPERED_BASE_GROUP_H
#define TEMPERED_BASE_GROUP_H

#include <mpi.h>
#include <stddef.h>

#include "base/memory.h"

struct group {
    MPI_Comm comm;
    int size, rank; /**< rank 0 leads */
    int handle, context;
    int rows, columns, row, column;
};

/** The rows of the grid for `size` ranks: as square as can be, and never taller than wide. */
int group_rows(int size);

/** Collective on `members`, which are ranks of `parent`. */
struct group *group_new(MPI_Comm parent, const int *members, int size);
void group_free(struct group *group);

/** A rank's even share of `count` items. */
static inline struct interval group_part(const struct group *group, int rank, size_t count) {
    const size_t first = count * (size_t)rank / (size_t)group->size;
    return (struct interval){first, count * ((size_t)rank + 1) / (size_t)group->size - first};
}

/** Those shares for MPI: each rank's count, and then each rank's first item. The caller frees them. */
int *group_layout(const struct group *group, size_t count);

/** Collective. Replaces `values` by their sum over the ranks. */
void group_sum(const struct group *group, double *values, size_t count);

/** Collective. Replaces `values` by their largest over the ranks. */
void group_max(const struct group *group, double *values, size_t count);

/** Collective. Whether it holds on every rank. */
bool group_all(const struct group *group, bool holds);

/** Collective. Gives every rank the leader's bytes. Ranks on different processors may round differently, so whatever
 *  they branch on comes from here, or from a sum. */
void group_share(const struct group *group, void *bytes, size_t count);

/** Collective. The same from any rank. */
void group_broadcast(const struct group *group, int from, void *bytes, size_t count);

#endif
