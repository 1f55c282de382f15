/* What to ask a batch system for. */
#ifndef TEMPERED_SWEEP_ALLOCATION_H
#define TEMPERED_SWEEP_ALLOCATION_H

#include "sweep/plan.h"

/** A plan on as much of `most` as the job needs: its machine has the nodes, the memory and the time to ask for.
 *  If most.ranks is 0 it takes the fewest nodes that hold the job, and more while they help to end within the time. */
struct plan *allocation_plan(const struct job *job, struct machine most, int group_size, struct error *error);

#endif
