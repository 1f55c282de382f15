/* A thread on each rank that looks after its results while the main one is deep in a solve. It commits them in time,
 * tells the root of a signal, and ends the process if the root gives up on the tasks in hand. */
#ifndef TEMPERED_SWEEP_KEEPER_H
#define TEMPERED_SWEEP_KEEPER_H

#include "sweep/dispatch.h"

struct keeper;

/** Collective. `dispatcher` is nullptr except on the root. */
struct keeper *keeper_start(const struct store *store, const struct dispatcher *dispatcher, MPI_Comm control);

/** Collective. Commits, and returns whether any rank has saved anything. */
bool keeper_finish(struct keeper *keeper);

void keeper_add(struct keeper *keeper, const struct outcome *outcome);
void keeper_commit(struct keeper *keeper);

/** A state that was saved counts as progress, until it is dropped. */
void keeper_note_state(struct keeper *keeper, bool saved);

#endif
