/* Results on standard output: CSV at full precision, or an aligned table without its empty columns. */
#ifndef TEMPERED_CLI_TABLE_H
#define TEMPERED_CLI_TABLE_H

#include <stddef.h>

struct table;

struct table *table_new(bool csv);

/** Prints what is left, and frees the table. */
void table_finish(struct table *table);

/** The first row's calls name the columns, and every row makes the same calls. `name` must outlive the table.
 *  NaN is an empty field. In CSV, text is quoted as needed, and kept from being taken for a spreadsheet's formula. */
void table_text(struct table *table, const char *name, const char *text);
void table_right(struct table *table, const char *name, const char *text);
void table_figure(struct table *table, const char *name, double value);  /**< people see four digits */
void table_setting(struct table *table, const char *name, double value); /**< people see six, or a whole number */
/** The figure exp(logarithm), which may be out of the range of doubles. */
void table_logarithm(struct table *table, const char *name, double logarithm);
void table_end_row(struct table *table);

#endif
