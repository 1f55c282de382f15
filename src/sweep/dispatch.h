/* The root's thread that hands batches to idle ranks. */
#ifndef TEMPERED_SWEEP_DISPATCH_H
#define TEMPERED_SWEEP_DISPATCH_H

#include "sweep/sweep.h"

struct dispatcher;

/** `nodes` is as machine_nodes_of gives it. */
struct dispatcher *dispatcher_start(const struct job *job, const struct plan *plan, const int *nodes,
                                    struct observer observer, MPI_Comm comm);

/** Once every rank has had the order that ends the run. */
struct ending dispatcher_finish(struct dispatcher *dispatcher, bool yielded);

/** Once every rank has been told to halt instead. Tells the observer, and returns the exit status. */
int dispatcher_abandon(const struct dispatcher *dispatcher, bool yielded);

#endif
