/* Which trials of which fits of a job need no more work. */
#ifndef TEMPERED_STORE_LEDGER_H
#define TEMPERED_STORE_LEDGER_H

#include "store/store.h"

struct ledger;

struct ledger *ledger_new(const struct job *job);
void ledger_free(struct ledger *ledger);

bool ledger_is_empty(const struct ledger *ledger);
bool ledger_has(const struct ledger *ledger, const struct model *model, size_t fit, size_t trial);

/** Adds all that is not this shard's work. */
void ledger_add_others(struct ledger *ledger, struct shard shard);

/** Adds what a file holds at every noise level, as each_slab reads it. */
bool ledger_add_file(struct ledger *ledger, const struct store *from, const char *version, struct error *error);

/** Adds to `missing` how many each of `shards` shards still lacks. */
void ledger_count_missing(const struct ledger *ledger, size_t shards, size_t *missing);

#endif
