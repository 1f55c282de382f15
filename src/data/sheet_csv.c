/* Reads the numbers of a text table. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/csv_layout.h"
#include "data/sheet.h"

#define FILE_BYTES_MAX ((size_t)64e9)

struct reader {
    struct sheet *sheet;
    struct csv_layout layout;
    size_t capacity, row_capacity;
    size_t mark_lines[MARK_KINDS]; /* where each mark was first seen */
    size_t long_row_line;          /* of the first row, if it has one field more than the header */
    bool ambiguous_first_row;
    struct error *error;
    bool ok;
};

static bool set_width(struct reader *reader, size_t width, size_t line) {
    if (width > SHEET_COLUMNS_MAX)
        return fail(reader->error, (struct place){reader->sheet->path, line}, "more than %d columns",
                    SHEET_COLUMNS_MAX);
    reader->sheet->width = width;
    reader->sheet->columns = allocate(width + 1, sizeof *reader->sheet->columns); /* +1: see take_first_row */
    return true;
}

static bool take_header(struct reader *reader, const struct csv_row *row) {
    const char **names = allocate(row->count, sizeof *names);
    const size_t count = csv_names(row, reader->layout.delimiter, names);
    const bool ok = set_width(reader, count, row->line);
    for (size_t j = 0; ok && j < count; j++)
        reader->sheet->columns[j].name = text_copy(names[j]);
    free(names);
    reader->sheet->header_line = row->line;
    return ok;
}

static bool take_first_row(struct reader *reader, const struct csv_row *row) {
    struct sheet *sheet = reader->sheet;
    if (!sheet->columns) {
        reader->ambiguous_first_row = row->count > 2 && csv_counts_from_zero(row, 0, row->count);
        return set_width(reader, row->count, row->line);
    }
    if (row->count == sheet->width + 1) {
        memmove(sheet->columns + 1, sheet->columns, sheet->width++ * sizeof *sheet->columns);
        sheet->columns[0].name = text_copy("");
        reader->long_row_line = row->line;
    }
    return true;
}

static bool ragged(const struct reader *reader, size_t line, size_t fields, size_t expected) {
    return fail(reader->error, (struct place){reader->sheet->path, line}, "this row has %zu fields, but the %s has %zu",
                fields, sheet_has_header(reader->sheet) ? "header" : "first row", expected);
}

/* R's write.table gives its row names no cell in the header. Between commas, though, a whole number may be half of a
 * decimal one, so there they must be text or 1, 2, .... */
static bool starts_with_row_name(const struct reader *reader, const struct csv_row *row) {
    double value = 0;
    const enum mark mark = csv_number(row->fields[0], &value);
    const bool counted = reader->layout.delimiter != ',' || value == (double)reader->sheet->rows + 1;
    return row->count == reader->sheet->width && (mark == NOT_A_NUMBER || (mark == MARK_NONE && counted));
}

static void blame(struct sheet *sheet, const struct csv_row *row, size_t column) {
    const char *name = sheet->columns[column].name, *field = row->fields[column];
    struct error fault;
    error_set(&fault, (struct place){sheet->path, row->line}, "column %zu", column + 1);
    if (name && name[0])
        error_append(&fault, " ('%.80s')", name);
    if (field[0])
        error_append(&fault, " holds '%.80s', which is not a finite number", field);
    else
        error_append(&fault, " is empty");
    sheet_blame(sheet, sheet->rows, column, &fault);
}

static void keep_text(struct reader *reader, const struct csv_row *row) {
    struct sheet *sheet = reader->sheet;
    const size_t before = reader->row_capacity;
    sheet->lines = reserve(sheet->lines, &reader->row_capacity, sheet->rows + 1, sizeof *sheet->lines);
    sheet->lines[sheet->rows] = row->line;
    size_t j = 0;
    for (const char *const *name = sheet->text_columns; *name; name++)
        if (sheet_find(sheet, *name, &j)) {
            struct sheet_column *column = &sheet->columns[j];
            column->texts = reserve(column->texts, &(size_t){before}, sheet->rows + 1, sizeof *column->texts);
            column->texts[sheet->rows] = text_copy(row->fields[j]);
        }
}

static bool take_numbers(struct reader *reader, const struct csv_row *row) {
    struct sheet *sheet = reader->sheet;
    if (sheet->rows == 0 && !take_first_row(reader, row))
        return false;
    if (reader->long_row_line && !starts_with_row_name(reader, row))
        return ragged(reader, reader->long_row_line, sheet->width, sheet->width - 1);
    if (row->count > sheet->width || row->width < sheet->width)
        return ragged(reader, row->line, row->count, sheet->width);
    sheet->values = reserve(sheet->values, &reader->capacity, (sheet->rows + 1) * sheet->width, sizeof(double));
    double *values = sheet->values + sheet->rows * sheet->width;
    for (size_t j = 0; j < sheet->width; j++) {
        const enum mark mark = csv_number(row->fields[j], &values[j]);
        if (!reader->mark_lines[mark])
            reader->mark_lines[mark] = row->line;
        if (mark == NOT_A_NUMBER) {
            values[j] = NAN;
            if (!sheet->columns[j].fault)
                blame(sheet, row, j);
            if (sheet->keeps_words)
                sheet_add_word(sheet, j, (struct word){sheet->rows, row->line, row->fields[j]});
        }
    }
    if (sheet->text_columns)
        keep_text(reader, row);
    sheet->rows++;
    return true;
}

static bool is_remark(const struct reader *reader, const struct csv_row *row) {
    const char delimiter = reader->layout.delimiter;
    return csv_is_comment(row, delimiter) &&
           (delimiter == ' ' || row->count != reader->sheet->width || csv_count_numbers(row) == 0);
}

static bool take_row(void *context, const struct csv_row *row) {
    struct reader *reader = context;
    if (row->line == reader->layout.header_line)
        reader->ok = take_header(reader, row);
    else if (row->line >= reader->layout.data_line && !is_remark(reader, row))
        reader->ok = take_numbers(reader, row);
    return reader->ok;
}

static bool is_unambiguous(const struct reader *reader, struct error *error) {
    const size_t *lines = reader->mark_lines;
    const char *path = reader->sheet->path;
    const size_t comma = lines[MARK_COMMA] ? lines[MARK_COMMA] : lines[MARK_COMMA_OR_THOUSANDS];
    if (comma && lines[MARK_POINT])
        return fail(error, (struct place){path, comma},
                    "a number here has a comma, and one in line %zu has a point; use one decimal mark and no "
                    "thousands separators",
                    lines[MARK_POINT]);
    if (comma && !lines[MARK_COMMA] && reader->layout.delimiter != ';')
        return fail(error, (struct place){path, comma},
                    "the comma in a number like 1,234 could mark decimals or thousands; write 1.234 or 1234");
    if (reader->ambiguous_first_row && (comma || lines[MARK_POINT]))
        return fail(error, (struct place){path, reader->layout.data_line},
                    "the row 0, 1, 2, ... could be data or a header; give the file a header with names");
    return true;
}

static bool read_text(struct sheet *sheet, const char *text, size_t size, const char *known, struct error *error) {
    if (memchr(text, '\0', size))
        return fail(error, in_file(sheet->path), "is neither HDF5 nor UTF-8 text; save it as \"CSV UTF-8\"");
    struct reader reader = {.sheet = sheet, .layout = csv_find_layout(text, size, known), .error = error, .ok = true};
    const size_t open_quote = csv_each_row(text, size, reader.layout.delimiter, take_row, &reader);
    if (open_quote)
        return fail(error, (struct place){sheet->path, open_quote}, "a quote is never closed");
    return reader.ok && is_unambiguous(&reader, error);
}

bool sheet_read_csv(struct sheet *sheet, const char *known, struct error *error) {
    char *text = nullptr;
    size_t size = 0;
    if (!text_read_file(sheet->path, FILE_BYTES_MAX, &text, &size, error))
        return false;
    const size_t byte_order_mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    sheet->ordered = true;
    const bool ok = read_text(sheet, text + byte_order_mark, size - byte_order_mark, known, error);
    free(text);
    return ok;
}
