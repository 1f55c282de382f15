/* One trial's data and predictions, in a file of their own. */
#ifndef TEMPERED_STORE_REPLAY_FILE_H
#define TEMPERED_STORE_REPLAY_FILE_H

#include "models/method.h"
#include "store/output.h"

/** Refuses to replace anything but an earlier replay. */
bool replay_file_check(const struct output *output, struct error *error);

/** Writes the outcome at the position's noise level; the predictions only if that record has figures. */
bool replay_file_write(const struct output *output, const struct study *study, const struct position *position,
                       const struct outcome *outcome, struct error *error);

#endif
