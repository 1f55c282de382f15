/* Copying results into a new file, whose job extends theirs. */
#ifndef TEMPERED_STORE_CARRY_H
#define TEMPERED_STORE_CARRY_H

#include "store/output.h"
#include "store/store.h"

/** Takes each trial of a fit of which `from` has more than `to`. Refuses figures that contradict those in `to`. */
bool carry_results(const struct store *from, const struct store *to, const struct output *output, struct error *error);

#endif
