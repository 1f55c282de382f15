#include "sweep/keeper.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "store/journal.h"
#include "sweep/message.h"

static constexpr int ROUND_NANOSECONDS = 100000000;
static constexpr int SECOND = 1000000000;

/* The most finished work that a kill can take from a rank. */
static constexpr double UNCOMMITTED_SECONDS = 0.9;

struct keeper {
    const struct dispatcher *dispatcher;
    MPI_Comm control;
    pthread_t thread;
    pthread_mutex_t lock; /* over the journal, and so over HDF5 */
    pthread_cond_t wake;
    struct journal *journal;
    atomic_bool has_results, has_state;
    bool finished;
};

/* Collective. */
static bool close_journal(struct keeper *keeper) {
    journal_free(keeper->journal);
    bool yielded = keeper->has_results || keeper->has_state;
    MPI_Allreduce(MPI_IN_PLACE, &yielded, 1, MPI_C_BOOL, MPI_LOR, keeper->control);
    return yielded;
}

/* Collective. A launcher kills the others once one rank has gone, so none goes before all is safe and said. */
[[noreturn]] static void halt(struct keeper *keeper) {
    const bool yielded = close_journal(keeper);
    int status = keeper->dispatcher ? dispatcher_abandon(keeper->dispatcher, yielded) : 0;
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, keeper->control);
    _exit(status);
}

static void *keep(void *context) {
    struct keeper *keeper = context;
    pthread_mutex_lock(&keeper->lock);
    for (bool told = false; !keeper->finished;) {
        const enum stop cause = stop_cause();
        if (cause || journal_age(keeper->journal) > UNCOMMITTED_SECONDS)
            journal_commit(keeper->journal);
        if (cause && !told)
            message_tell_root(keeper->control, (struct news){NEWS_STOP, .cause = cause});
        told = cause;
        if (message_is_waiting(keeper->control, TAG_HALT, MPI_STATUS_IGNORE))
            halt(keeper);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += ROUND_NANOSECONDS;
        until = (struct timespec){until.tv_sec + until.tv_nsec / SECOND, until.tv_nsec % SECOND};
        pthread_cond_timedwait(&keeper->wake, &keeper->lock, &until);
    }
    pthread_mutex_unlock(&keeper->lock);
    return nullptr;
}

struct keeper *keeper_start(const struct store *store, const struct dispatcher *dispatcher, MPI_Comm control) {
    struct keeper *keeper = allocate(1, sizeof *keeper);
    *keeper = (struct keeper){dispatcher, control, .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER,
                              .journal = journal_new(store)};
    const int failure = pthread_create(&keeper->thread, nullptr, keep, keeper);
    if (failure)
        die("cannot start a thread: %s", strerror(failure));
    return keeper;
}

bool keeper_finish(struct keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    keeper->finished = true;
    pthread_cond_signal(&keeper->wake);
    pthread_mutex_unlock(&keeper->lock);
    pthread_join(keeper->thread, nullptr);
    const bool yielded = close_journal(keeper);
    free(keeper);
    return yielded;
}

void keeper_add(struct keeper *keeper, const struct outcome *outcome) {
    pthread_mutex_lock(&keeper->lock);
    journal_add(keeper->journal, outcome);
    keeper->has_results = true;
    pthread_mutex_unlock(&keeper->lock);
}

void keeper_commit(struct keeper *keeper) {
    pthread_mutex_lock(&keeper->lock);
    journal_commit(keeper->journal);
    pthread_mutex_unlock(&keeper->lock);
}

void keeper_note_state(struct keeper *keeper, bool saved) { keeper->has_state = saved; }
