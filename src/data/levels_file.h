/* A user's spectrum file: the columns `eigenvalue`, and optionally `multiplicity` and `coefficient`. */
#ifndef TEMPERED_DATA_LEVELS_FILE_H
#define TEMPERED_DATA_LEVELS_FILE_H

#include "data/data.h"

static constexpr int LEVELS_MAX = 10000000;

/** Sets data->levels from the file. With `coefficients_only` it needs just that column, and leaves the other two as
 *  they are. */
bool levels_read(struct data *data, const char *path, bool coefficients_only, struct error *error);

#endif
