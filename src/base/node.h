/* The ranks of one node, and memory that they share. */
#ifndef TEMPERED_BASE_NODE_H
#define TEMPERED_BASE_NODE_H

#include <mpi.h>
#include <stddef.h>

/** Collective. The caller frees it. */
MPI_Comm node_of(MPI_Comm comm);

/** Collective. Takes over the allocated array of the node's first rank, and gives every rank a view of it. */
const void *node_share(MPI_Comm node, void *array, size_t bytes);
void node_release(const void *view);

#endif
