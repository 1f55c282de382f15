/* Delimited text as rows of fields, quoted as in RFC 4180. Conda has no C library for it. */
#ifndef TEMPERED_DATA_CSV_ROWS_H
#define TEMPERED_DATA_CSV_ROWS_H

#include <stddef.h>

/** `count` stops at the last field that is not empty; `width` includes the empty ones after it. */
struct csv_row {
    size_t line, count, width;
    char **fields;
};

/** Calls `take` on each row that is not blank, until it returns false; the row is only valid during the call.
 *  A run of spaces is one delimiter. Returns the line of a quote that is never closed, or 0. */
size_t csv_each_row(const char *text, size_t size, char delimiter, bool (*take)(void *, const struct csv_row *),
                    void *context);

#endif
