/* A leader's way into the shared file. Outcomes are gathered, and committed as figures, then a sync, then seals,
 * so that a kill at any moment leaves each record either whole or missing. */
#ifndef TEMPERED_STORE_JOURNAL_H
#define TEMPERED_STORE_JOURNAL_H

#include "store/store.h"

struct journal;

/** A failed write ends the run. */
struct journal *journal_new(const struct store *store);

/** Commits first. */
void journal_free(struct journal *journal);

void journal_add(struct journal *journal, const struct outcome *outcome);

void journal_commit(struct journal *journal);

/** The seconds for which the oldest outcome has waited, or 0. */
double journal_age(const struct journal *journal);

#endif
