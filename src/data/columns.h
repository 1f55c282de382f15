/* Which columns of a user's table are inputs, and which is the label. */
#ifndef TEMPERED_DATA_COLUMNS_H
#define TEMPERED_DATA_COLUMNS_H

#include "data/data.h"
#include "data/sheet.h"

/** Indices into a sheet: the inputs, then the label. The caller frees `index`, after a failure too. */
struct columns {
    size_t count;
    size_t *index;
};

/** Chooses the training file's columns. Row indices are left out, with a line in data->notes. */
bool columns_choose(const struct sheet *sheet, const struct setting *label, const struct setting *ignore,
                    struct data *data, struct columns *columns, struct error *error);

/** Finds the same columns in the test file: by name if both files have names, otherwise by position. */
bool columns_match(const struct sheet *train, const struct columns *chosen, const struct sheet *test,
                   struct columns *columns, struct error *error);

#endif
