/* The classes in a table's column of labels. */
#ifndef TEMPERED_DATA_TABLE_CLASSES_H
#define TEMPERED_DATA_TABLE_CLASSES_H

#include "data/classes.h"
#include "data/sheet.h"

/** Completes the classes from the training sheet, whose words they borrow. It notes those that it finds by itself, or
 * else the rows that are left out. */
bool table_find_classes(const struct sheet *sheet, size_t column, struct classes *classes, struct data *data,
                        struct error *error);

/** Gives each of the rows, which were taken from the sheet, its class, and leaves out those of none that is chosen. */
bool table_apply_classes(const struct sheet *sheet, size_t column, const struct classes *classes, struct rows *rows,
                         struct error *error);

#endif
