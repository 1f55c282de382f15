/* The nodes that a job is planned for. */
#ifndef TEMPERED_SWEEP_MACHINE_H
#define TEMPERED_SWEEP_MACHINE_H

#include "models/method.h"

enum { RANKS_MAX = 1 << 22 };

struct machine {
    int ranks, ranks_per_node;
    double node_bytes;
};

/** One node like this one, with a rank for each physical core that the process may use. */
struct machine machine_local(void);

/** Collective. The ranks of `comm`, with the node that has the least memory for each of its ranks. */
struct machine machine_of(MPI_Comm comm);

/** What a rank needs in all for a task of this cost. */
double machine_rank_bytes(const struct cost *cost);

struct offer machine_offer(const struct machine *machine);

bool machine_holds(const struct machine *machine, const struct cost *cost);

/** The smallest group, from `*ranks` up, that can hold the task. If none can, says how many nodes would. */
bool machine_least_ranks(const struct machine *machine, const struct task *task, int *ranks, struct error *error);

#endif
