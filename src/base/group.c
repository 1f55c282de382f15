#include "base/group.h"

#include <stdlib.h>

#include "base/linalg.h"
#include "base/memory.h"

int group_rows(int size) {
    int rows = 1;
    for (int divisor = 2; divisor <= size / divisor; divisor++)
        if (size % divisor == 0)
            rows = divisor;
    return rows;
}

struct group *group_new(MPI_Comm parent, const int *members, int size) {
    struct group *group = allocate(1, sizeof *group);
    MPI_Group everyone, chosen;
    MPI_Comm_group(parent, &everyone);
    MPI_Group_incl(everyone, size, members, &chosen);
    MPI_Comm_create_group(parent, chosen, 0, &group->comm);
    MPI_Group_free(&chosen);
    MPI_Group_free(&everyone);

    group->size = size;
    MPI_Comm_rank(group->comm, &group->rank);
    group->context = group->handle = Csys2blacs_handle(group->comm);
    Cblacs_gridinit(&group->context, "R", group_rows(size), size / group_rows(size));
    Cblacs_gridinfo(group->context, &group->rows, &group->columns, &group->row, &group->column);
    return group;
}

void group_free(struct group *group) {
    if (!group)
        return;
    Cblacs_gridexit(group->context);
    Cfree_blacs_system_handle(group->handle);
    MPI_Comm_free(&group->comm);
    free(group);
}

int *group_layout(const struct group *group, size_t count) {
    int *counts = allocate(2 * (size_t)group->size, sizeof *counts), *firsts = counts + group->size;
    for (int rank = 0; rank < group->size; rank++) {
        const struct interval part = group_part(group, rank, count);
        counts[rank] = (int)part.count;
        firsts[rank] = (int)part.first;
    }
    return counts;
}

/* Bounds MPI's buffers, and keeps counts within an int. */
static constexpr int PIECE = 1 << 20;

static void reduce(const struct group *group, double *values, size_t count, MPI_Op operation) {
    for (size_t at = 0; group->size > 1 && at < count; at += PIECE)
        MPI_Allreduce(MPI_IN_PLACE, values + at, (int)smaller(PIECE, count - at), MPI_DOUBLE, operation, group->comm);
}

void group_sum(const struct group *group, double *values, size_t count) { reduce(group, values, count, MPI_SUM); }

void group_max(const struct group *group, double *values, size_t count) { reduce(group, values, count, MPI_MAX); }

bool group_all(const struct group *group, bool holds) {
    double fails = !holds;
    group_max(group, &fails, 1);
    return fails == 0;
}

void group_broadcast(const struct group *group, int from, void *bytes, size_t count) {
    for (size_t at = 0; group->size > 1 && at < count; at += PIECE)
        MPI_Bcast((char *)bytes + at, (int)smaller(PIECE, count - at), MPI_BYTE, from, group->comm);
}

void group_share(const struct group *group, void *bytes, size_t count) { group_broadcast(group, 0, bytes, count); }
