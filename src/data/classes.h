/* From the labels in a file to classes, counted from 0. A label is a number or a word. */
#ifndef TEMPERED_DATA_CLASSES_H
#define TEMPERED_DATA_CLASSES_H

#include "data/pool.h"

#define NO_CLASS SIZE_MAX

#define PARAM_CLASSES \
    {"classes", PARAM_GROUPS, .help = "the labels to keep, each a class or grouped, as in [[0, 2], [1, 3]] (all)"}

struct class_label {
    struct value label; /**< borrows its text */
    size_t index;
    size_t rows; /**< of those seen */
};

struct classes {
    const struct setting *chosen; /**< nullptr if each label is a class */
    size_t count;
    size_t label_count, capacity;
    struct class_label *labels; /**< in order */
};

/** Clear them whether or not this succeeds. */
bool classes_start(struct classes *classes, const struct setting *setting, struct error *error);
void classes_clear(struct classes *classes);

/** Notes a training row's label. */
bool classes_see(struct classes *classes, struct value label, const char *path, struct error *error);

/** After the last of them. */
bool classes_settle(struct classes *classes, const char *path, struct error *error);

/** NO_CLASS if the label has none. */
size_t classes_find(const struct classes *classes, struct value label);

/** Makes row `from` the next of the rows kept, with the class as its label; unless that is NO_CLASS. */
void classes_keep_row(struct rows *kept, size_t from, size_t index);

#endif
