/* The nodes that a job is planned for. */
#ifndef TEMPERED_SWEEP_MACHINE_H
#define TEMPERED_SWEEP_MACHINE_H

#include "models/method.h"

static constexpr int RANKS_MAX = 1 << 22;

struct machine {
    int ranks, ranks_per_node;
    double node_bytes;
    double held_bytes; /**< of those, by data that the node's ranks share */
    double seconds;    /**< that the run may take, or 0 */
};

/** One node like this one, with a rank for each physical core that the process may use. */
struct machine machine_local(void);

/** Collective. The ranks of `comm`, with the node that has the least memory for each of its ranks. */
struct machine machine_of(MPI_Comm comm);

/** Collective. For each rank, the lowest rank of its node. The caller frees the list. */
int *machine_nodes_of(MPI_Comm comm);

/** What a node needs in all for ranks that each need so much. */
double machine_node_bytes(const struct machine *machine, double rank_bytes);

/** What a rank needs in all for a task of this cost. */
double machine_rank_bytes(const struct cost *cost);

struct offer machine_offer(const struct machine *machine);

bool machine_holds(const struct machine *machine, const struct cost *cost);

/** The smallest group from `*ranks` up, in whole nodes if it is larger than one, that can hold the task. If none can,
 * says how many nodes would. */
bool machine_least_ranks(const struct machine *machine, const struct task *task, int *ranks, struct error *error);

#endif
