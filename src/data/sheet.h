/* A table of numbers as read from a user's CSV or HDF5 file. */
#ifndef TEMPERED_DATA_SHEET_H
#define TEMPERED_DATA_SHEET_H

#include "base/error.h"

static constexpr int SHEET_COLUMNS_MAX = 1000000;

/** A cell that is not a number. */
struct word {
    size_t row, line;
    char *text;
};

struct sheet_column {
    char *name;  /**< nullptr if the file has no header; empty if the header leaves it unnamed */
    char *fault; /**< the message for its first cell that is not a number, or nullptr */
    size_t fault_row;
    char **texts; /**< each row's cell as it was written, if the reader was asked for this column */
    size_t word_count, word_capacity;
    struct word *words; /**< by row, if the reader was asked for them */
};

/** A cell that is not a number is NaN, and only matters if its column is used. */
struct sheet {
    const char *path;
    const char *const *text_columns;
    bool keeps_words;
    size_t header_line;
    size_t *lines; /**< of each row, if text columns were asked for and the file is text */
    bool ordered;  /**< the user chose the order of the columns, so "the last" means something */
    size_t rows, width;
    struct sheet_column *columns;
    double *values; /**< by rows */
};

/** Reads either format. `known` is the name of some column, which helps to find the header, or nullptr.
 *  Clear the sheet whether or not this succeeds. */
bool sheet_read(const char *path, const char *known, struct sheet *sheet, struct error *error);
/** The same, and keeps the text of the columns named in a list that ends with nullptr. */
bool sheet_read_text(const char *path, const char *known, const char *const *text_columns, struct sheet *sheet,
                     struct error *error);
/** The same as the first, and keeps every column's words. */
bool sheet_read_words(const char *path, const char *known, struct sheet *sheet, struct error *error);
void sheet_clear(struct sheet *sheet);

static inline struct place sheet_place(const struct sheet *sheet, size_t row) {
    return (struct place){sheet->path, sheet->lines ? sheet->lines[row] : 0};
}

static inline bool sheet_has_header(const struct sheet *sheet) { return sheet->columns[0].name != nullptr; }

/** Finds a column by its exact name, or else by the only name that differs in case alone. */
bool sheet_find(const struct sheet *sheet, const char *name, size_t *column);

/** Like sheet_find, but also takes a column's number, counted from 1, and explains a failure. */
bool sheet_require(const struct sheet *sheet, const char *name, size_t *column, struct error *error);

/** Like sheet_find, for a file whose columns must have certain names, and explains a failure. */
bool sheet_require_named(const struct sheet *sheet, const char *name, size_t *column, struct error *error);

/** Fails if a column that has none of the `valid` names looks like a slip for the optional `name`. */
bool sheet_check_not_misspelt(const struct sheet *sheet, const char *name, const char *const *valid, size_t count,
                              struct error *error);

/** Fails with the earliest fault among the given columns. */
bool sheet_check_numbers(const struct sheet *sheet, const size_t *columns, size_t count, struct error *error);

/* For the readers of the two formats. */
bool sheet_read_csv(struct sheet *sheet, const char *known, struct error *error);
bool sheet_read_hdf5(struct sheet *sheet, struct error *error);

/** Copies its text. */
void sheet_add_word(struct sheet *sheet, size_t column, struct word word);

/** Keeps `fault` as the column's message unless it has one. */
void sheet_blame(struct sheet *sheet, size_t row, size_t column, const struct error *fault);

#endif
