#include "sweep/machine.h"

#include <hwloc.h>
#include <math.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/node.h"
#include "base/text.h"
#include "sweep/limits.h"

/* The system keeps the rest of a node's memory. */
static constexpr double USABLE_SHARE = 0.9;

/* MPI, the BLAS's buffers and the journal. */
static constexpr double RANK_OVERHEAD_BYTES = 6e7;

static double node_bytes(void) {
    return fmin(limits_read("").bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
}

struct machine machine_local(void) {
    hwloc_topology_t topology = nullptr;
    hwloc_topology_init(&topology);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    const int found = hwloc_topology_load(topology) == 0 ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) : 0;
    hwloc_topology_destroy(topology);
    const int cores = (int)fmax(1, fmin(found, ceil(limits_read("").cpus)));
    return (struct machine){cores, cores, .node_bytes = node_bytes()};
}

struct machine machine_of(MPI_Comm comm) {
    struct machine machine = {0};
    MPI_Comm node = node_of(comm);
    MPI_Comm_size(node, &machine.ranks_per_node);
    MPI_Comm_free(&node);
    struct {
        double bytes;
        int ranks;
    } share = {node_bytes() / machine.ranks_per_node, machine.ranks_per_node};
    MPI_Allreduce(MPI_IN_PLACE, &share, 1, MPI_DOUBLE_INT, MPI_MINLOC, comm);
    MPI_Comm_size(comm, &machine.ranks);
    machine.ranks_per_node = share.ranks;
    machine.node_bytes = share.bytes * share.ranks;
    return machine;
}

int *machine_nodes_of(MPI_Comm comm) {
    int rank = 0, size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Comm node = node_of(comm);
    MPI_Bcast(&rank, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    int *nodes = allocate((size_t)size, sizeof *nodes);
    MPI_Allgather(&rank, 1, MPI_INT, nodes, 1, MPI_INT, comm);
    return nodes;
}

static double usable_bytes(const struct machine *machine) {
    return fmax(0, USABLE_SHARE * machine->node_bytes - machine->held_bytes);
}

double machine_node_bytes(const struct machine *machine, double rank_bytes) {
    return (rank_bytes * machine->ranks_per_node + machine->held_bytes) / USABLE_SHARE;
}

double machine_rank_bytes(const struct cost *cost) { return cost->bytes + RANK_OVERHEAD_BYTES; }

struct offer machine_offer(const struct machine *machine) {
    return (struct offer){usable_bytes(machine) / machine->ranks_per_node - RANK_OVERHEAD_BYTES, machine->ranks};
}

static bool has_memory(const struct machine *machine, const struct cost *cost) {
    return cost->bytes <= machine_offer(machine).bytes + 1;
}

bool machine_holds(const struct machine *machine, const struct cost *cost) {
    return cost->addressable && has_memory(machine, cost);
}

static bool holds_on(const struct machine *machine, const struct task *task, int ranks) {
    const struct cost cost = task->model->method->cost(task, ranks);
    return machine_holds(machine, &cost);
}

static void explain_need(const struct machine *machine, const struct task *task, struct error *error) {
    const struct model *model = task->model;
    const struct cost whole = model->method->cost(task, 1), spread = model->method->cost(task, machine->ranks);
    const int per_node = machine->ranks_per_node, nodes = (machine->ranks + per_node - 1) / per_node;
    error_set(error, model->axes[AXIS_N].place, "model '%s' at d = %.0f, n = %.0f needs %s of memory", model->name,
              task_largest(task, AXIS_D), task_largest(task, AXIS_N), text_bytes(machine_rank_bytes(&whole)).text);
    if (has_memory(machine, &spread))
        error_append(error, ", and more than %d rank%s, as each can index only 2^31 numbers", machine->ranks,
                     machine->ranks == 1 ? "" : "s");
    else
        error_append(error, " (%s on each of %d rank%s), but %s can be used here",
                     text_bytes(machine_rank_bytes(&spread)).text, machine->ranks, machine->ranks == 1 ? "" : "s",
                     text_bytes(usable_bytes(machine) * nodes).text);
    for (int enough = nodes + 1; enough <= RANKS_MAX / per_node; enough += 1 + enough / 200)
        if (holds_on(machine, task, enough * per_node)) {
            error_append(error, "; %d such nodes would do", enough);
            return;
        }
    error_append(error, "; no number of such nodes would do%s", per_node > 1 ? " with so many ranks on each" : "");
}

bool machine_least_ranks(const struct machine *machine, const struct task *task, int *ranks, struct error *error) {
    const size_t node = (size_t)machine->ranks_per_node;
    while (!holds_on(machine, task, *ranks)) {
        if (*ranks >= machine->ranks) {
            explain_need(machine, task, error);
            return false;
        }
        const size_t next = (size_t)*ranks + 1;
        *ranks = (int)smaller(next > node ? round_up(next, node) : next, (size_t)machine->ranks);
    }
    return true;
}
