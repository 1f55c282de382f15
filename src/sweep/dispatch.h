/* The root's thread that hands batches to idle ranks. */
#ifndef TEMPERED_SWEEP_DISPATCH_H
#define TEMPERED_SWEEP_DISPATCH_H

#include "sweep/sweep.h"

struct dispatcher;

struct dispatcher *dispatcher_start(const struct job *job, const struct plan *plan, struct observer observer,
                                    MPI_Comm comm);

/** Waits until every batch is done and every rank has been told so. Accepts NULL. */
void dispatcher_finish(struct dispatcher *dispatcher);

#endif
