#include "data/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hdf.h"
#include "base/memory.h"
#include "base/text.h"

static struct place header_of(const struct sheet *sheet) { return (struct place){sheet->path, sheet->header_line}; }

/* The caller frees the list. */
static const char **names_of(const struct sheet *sheet) {
    const char **names = allocate(sheet->width, sizeof *names);
    for (size_t j = 0; j < sheet->width; j++)
        names[j] = sheet->columns[j].name;
    return names;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool names_are_distinct(const struct sheet *sheet, struct error *error) {
    const char **names = names_of(sheet);
    qsort(names, sheet->width, sizeof *names, compare_names);
    bool ok = true;
    for (size_t j = 1; ok && j < sheet->width; j++)
        if (names[j][0] && strcmp(names[j], names[j - 1]) == 0)
            ok = fail(error, header_of(sheet), "two columns are named '%.80s'", names[j]);
    free(names);
    return ok;
}

static bool read_either(struct sheet *sheet, const char *known, struct error *error) {
    const char *path = sheet->path;
    if (!(H5Fis_hdf5(path) > 0 ? sheet_read_hdf5(sheet, error) : sheet_read_csv(sheet, known, error)))
        return false;
    if (sheet->rows == 0 || sheet->width == 0)
        return fail(error, in_file(path), "holds no rows of numbers");
    return !sheet_has_header(sheet) || names_are_distinct(sheet, error);
}

bool sheet_read(const char *path, const char *known, struct sheet *sheet, struct error *error) {
    return sheet_read_text(path, known, nullptr, sheet, error);
}

bool sheet_read_text(const char *path, const char *known, const char *const *text_columns, struct sheet *sheet,
                     struct error *error) {
    *sheet = (struct sheet){.path = path, .text_columns = text_columns};
    return read_either(sheet, known, error);
}

bool sheet_read_words(const char *path, const char *known, struct sheet *sheet, struct error *error) {
    *sheet = (struct sheet){.path = path, .keeps_words = true};
    return read_either(sheet, known, error);
}

void sheet_clear(struct sheet *sheet) {
    for (size_t j = 0; j < sheet->width; j++) {
        free(sheet->columns[j].name);
        free(sheet->columns[j].fault);
        for (size_t i = 0; sheet->columns[j].texts && i < sheet->rows; i++)
            free(sheet->columns[j].texts[i]);
        free(sheet->columns[j].texts);
        for (size_t i = 0; i < sheet->columns[j].word_count; i++)
            free(sheet->columns[j].words[i].text);
        free(sheet->columns[j].words);
    }
    free(sheet->columns);
    free(sheet->values);
    free(sheet->lines);
    *sheet = (struct sheet){0};
}

bool sheet_find(const struct sheet *sheet, const char *name, size_t *column) {
    size_t alike = 0;
    for (size_t j = 0; sheet_has_header(sheet) && j < sheet->width; j++)
        if (strcasecmp(sheet->columns[j].name, name) == 0) {
            *column = j;
            if (strcmp(sheet->columns[j].name, name) == 0)
                return true;
            alike++;
        }
    return alike == 1;
}

bool sheet_require(const struct sheet *sheet, const char *name, size_t *column, struct error *error) {
    if (sheet_find(sheet, name, column))
        return true;
    double number = 0;
    if (text_to_number(name, &number)) {
        if (number < 1 || number > (double)sheet->width || number != floor(number))
            return fail(error, header_of(sheet), "no column %s: they count from 1 to %zu", name, sheet->width);
        *column = (size_t)number - 1;
        return true;
    }
    if (!sheet_has_header(sheet))
        return fail(error, in_file(sheet->path),
                    "has no header row, so no column is named '%.80s'; add one, or give the column's number (1 to %zu)",
                    name, sheet->width);
    error_set(error, header_of(sheet), "no column is named '%.80s'", name);
    const char **names = names_of(sheet);
    text_suggest(error, name, names, sheet->width);
    free(names);
    return false;
}

bool sheet_require_named(const struct sheet *sheet, const char *name, size_t *column, struct error *error) {
    if (!sheet_has_header(sheet))
        return fail(error, in_file(sheet->path), "needs a header row, with a column named '%s'", name);
    if (sheet_find(sheet, name, column))
        return true;
    error_set(error, header_of(sheet), "needs a column named '%s', but has ", name);
    for (size_t j = 0; j < smaller(sheet->width, 12); j++)
        error_append(error, "%s'%.40s'", j ? ", " : "", sheet->columns[j].name);
    error_append(error, "%s", sheet->width > 12 ? ", ..." : "");
    text_flatten(error->message);
    return false;
}

bool sheet_check_not_misspelt(const struct sheet *sheet, const char *name, const char *const *valid, size_t count,
                              struct error *error) {
    for (const struct sheet_column *column = sheet->columns; column < sheet->columns + sheet->width; column++) {
        bool slip = strncasecmp(column->name, name, 4) == 0 || text_distance(column->name, name) <= strlen(name) / 4;
        for (size_t i = 0; i < count; i++)
            slip = slip && strcasecmp(column->name, valid[i]) != 0;
        if (slip)
            return fail(error, header_of(sheet), "the column '%.80s' would not be used; name it '%s', or remove it",
                        column->name, name);
    }
    return true;
}

bool sheet_check_numbers(const struct sheet *sheet, const size_t *columns, size_t count, struct error *error) {
    const struct sheet_column *first = nullptr;
    for (size_t j = 0; j < count; j++) {
        const struct sheet_column *column = &sheet->columns[columns[j]];
        if (column->fault && (!first || column->fault_row < first->fault_row))
            first = column;
    }
    return !first || fail(error, in_file(nullptr), "%s", first->fault);
}

void sheet_add_word(struct sheet *sheet, size_t column, struct word word) {
    struct sheet_column *own = &sheet->columns[column];
    own->words = reserve(own->words, &own->word_capacity, own->word_count + 1, sizeof word);
    word.text = text_copy(word.text);
    own->words[own->word_count++] = word;
}

void sheet_blame(struct sheet *sheet, size_t row, size_t column, const struct error *fault) {
    if (sheet->columns[column].fault)
        return;
    sheet->columns[column].fault = text_copy(fault->message);
    sheet->columns[column].fault_row = row;
}
