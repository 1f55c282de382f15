/* What the dispatcher and the workers say to each other. */
#ifndef TEMPERED_SWEEP_MESSAGE_H
#define TEMPERED_SWEEP_MESSAGE_H

#include <math.h>
#include <unistd.h>

#include "base/memory.h"
#include "sweep/sweep.h"

static constexpr int ROOT = 0;
enum tag { TAG_ORDER = 1, TAG_NEWS, TAG_HALT };

/** A batch and the ranks that take it; an order with no members ends the run. A message holds one or more, as bytes. */
struct order {
    size_t model, first_trial, trials, fit_count, member_count;
    struct offer offer;
    enum stage reached;
    size_t items[]; /**< the fits, then the members as ints */
};

static inline size_t order_size(size_t fits, size_t members) {
    return sizeof(struct order) + fits * sizeof(size_t) + round_up(members * sizeof(int), sizeof(size_t));
}

static inline int *order_members(struct order *order) { return (int *)(order->items + order->fit_count); }

/** From a group's leader, or for NEWS_STOP from any rank. */
struct news {
    enum { NEWS_DONE, NEWS_HEADWAY, NEWS_HANDED_BACK, NEWS_STOP } kind;
    struct headway headway;
    size_t order, fit, trial; /**< what is handed back, by its order's place in the message, */
    enum stage stage;         /**< and how far it came */
    enum stop cause;
};

static inline void message_tell_root(MPI_Comm comm, struct news news) {
    MPI_Send(&news, sizeof news, MPI_BYTE, ROOT, TAG_NEWS, comm);
}

static inline bool message_is_waiting(MPI_Comm comm, enum tag tag, MPI_Status *status) {
    int found = 0;
    for (int tries = 0; tries < 2 && !found; tries++) /* the first probe may only fetch it */
        MPI_Iprobe(MPI_ANY_SOURCE, (int)tag, comm, &found, status);
    return found;
}

/** Whether a message is waiting. If not, sleeps for a small part of the time `waited` so far, since MPI's own
 *  blocking calls would take a core from the solvers. */
static inline bool message_poll(MPI_Comm comm, enum tag tag, double waited, MPI_Status *status) {
    const bool found = message_is_waiting(comm, tag, status);
    if (!found)
        usleep((useconds_t)(1e6 * fmin(1e-4 + waited / 100, 0.01)));
    return found;
}

#endif
