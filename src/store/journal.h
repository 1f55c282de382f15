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

/** Commits if what is gathered would be over a second old after `seconds` more of work. */
void journal_expect(struct journal *journal, double seconds);

#endif
