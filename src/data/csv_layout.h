/* What a text table's first rows tell about it, and how its numbers are spelt. */
#ifndef TEMPERED_DATA_CSV_LAYOUT_H
#define TEMPERED_DATA_CSV_LAYOUT_H

#include "data/csv_rows.h"

/** Every row from `data_line` on, comments aside, must be data. Only rows above it can be passed over as titles. */
struct csv_layout {
    char delimiter;
    size_t header_line; /**< 0 if there is none */
    size_t data_line;
};

/** `known` is the name of some column, or nullptr. */
struct csv_layout csv_find_layout(const char *text, size_t size, const char *known);

/** A number's decimal mark. */
enum mark { NOT_A_NUMBER, MARK_NONE, MARK_POINT, MARK_COMMA, MARK_COMMA_OR_THOUSANDS, MARK_KINDS };

enum mark csv_number(const char *field, double *value);
size_t csv_count_numbers(const struct csv_row *row);

/** Whether the field is empty, or one of the usual signs for a number that could not be had. */
bool csv_is_missing(const char *field);

/** Whether the row starts with "# ", which is also how numpy.savetxt writes its header. */
bool csv_is_comment(const struct csv_row *row, char delimiter);

/** The row's fields as column names: without such a sign. `names` has room for the row's fields. Returns how many. */
size_t csv_names(const struct csv_row *row, char delimiter, const char **names);

/** Whether fields `first` up to `end` are 0, 1, ..., which is what pandas calls columns without names. */
bool csv_counts_from_zero(const struct csv_row *row, size_t first, size_t end);

#endif
