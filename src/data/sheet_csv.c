/* Finds the delimiter, the header and the decimal mark of a text table, and reads its numbers. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/csv_rows.h"
#include "data/sheet.h"

#define FILE_BYTES_MAX ((size_t)64e9)
#define DIGITS "0123456789"

enum { LEADING_ROWS = 100, NUMBER_LENGTH_MAX = 400 };

enum mark { NOT_A_NUMBER, MARK_NONE, MARK_POINT, MARK_COMMA, MARK_COMMA_OR_THOUSANDS, MARK_KINDS };

static enum mark read_number(const char *field, double *value) {
    if (text_to_number(field, value))
        return strchr(field, '.') ? MARK_POINT : MARK_NONE;
    const char *comma = strchr(field, ',');
    const size_t length = strlen(field);
    if (!comma || length >= NUMBER_LENGTH_MAX)
        return NOT_A_NUMBER;
    char copy[NUMBER_LENGTH_MAX];
    memcpy(copy, field, length + 1);
    copy[comma - field] = '.';
    if (!text_to_number(copy, value))
        return NOT_A_NUMBER;
    const char *digits = field + strspn(field, "+-");
    const bool grouped =
        comma > digits && comma - digits <= 3 && *digits != '0' && strspn(comma + 1, DIGITS) == 3 && comma[4] == '\0';
    return grouped ? MARK_COMMA_OR_THOUSANDS : MARK_COMMA;
}

static size_t count_numbers(const struct csv_row *row) {
    size_t numbers = 0;
    double value = 0;
    for (size_t j = 0; j < row->count; j++)
        numbers += read_number(row->fields[j], &value) != NOT_A_NUMBER;
    return numbers;
}

/* numpy.savetxt puts "# " before its header. */
static struct csv_row without_comment_sign(const struct csv_row *row) {
    struct csv_row names = *row;
    if (strncmp(names.fields[0], "# ", 2) == 0)
        names.fields[0] += 2;
    return names;
}

/* What the first rows look like under one delimiter. */
struct survey {
    const char *known;
    char delimiter;
    size_t rows;
    double score;
    size_t named_line;  /* of a row that holds the known name */
    size_t header_line; /* of the row above the data, unless that is a title */
    size_t data_line, data_width;
    bool past_header;
};

static bool holds_name(const struct csv_row *row, const char *name) {
    const struct csv_row names = without_comment_sign(row);
    for (size_t j = 0; name && names.count > 1 && j < names.count; j++)
        if (strcasecmp(names.fields[j], name) == 0)
            return true;
    return false;
}

/* pandas writes the header 0,1,2,... for columns without names, and leaves the index column's cell empty. */
static bool counts_from_zero(const struct csv_row *row, size_t first, size_t end) {
    for (size_t j = first; j < end; j++)
        if (strcmp(row->fields[j], text_number((double)(j - first)).text) != 0)
            return false;
    return end >= first + 2;
}

static bool is_numbered_header(const struct csv_row *row) {
    double value = 0;
    const bool indexed = row->fields[0][0] == '\0';
    const bool last_named = read_number(row->fields[row->count - 1], &value) == NOT_A_NUMBER;
    return (indexed || last_named) && counts_from_zero(row, indexed, row->count - last_named);
}

static bool is_all_missing(const struct csv_row *row) {
    static const char *const signs[] = {"", "NA", "N/A", "#N/A", "NaN", "null", "None", "inf", "?", "-", "."};
    for (size_t j = 0; j < row->count; j++) {
        size_t i = 0;
        while (i < COUNT_OF(signs) && strcasecmp(row->fields[j], signs[i]) != 0)
            i++;
        if (i == COUNT_OF(signs))
            return false;
    }
    return row->count > 1;
}

/* In doubt a row is data: that may end in a message, but never drops it. Spaces split a title into many fields. */
static bool is_data(const struct csv_row *row, size_t numbers, char delimiter) {
    if ((row->fields[0][0] == '#' && strchr(" ", row->fields[0][1])) || is_numbered_header(row))
        return false;
    return (delimiter == ' ' ? 2 * numbers >= row->count : numbers > 0) || is_all_missing(row);
}

static bool survey_row(void *context, const struct csv_row *row) {
    struct survey *survey = context;
    const size_t numbers = count_numbers(row);
    if (row->count > 1)
        survey->score += (double)numbers / (double)row->count;
    if (!survey->past_header && holds_name(row, survey->known))
        survey->named_line = row->line;
    survey->past_header |= row->count > 1 && numbers == row->count;
    if (is_data(row, numbers, survey->delimiter)) {
        survey->data_line = smaller(survey->data_line, row->line);
        survey->data_width = larger(survey->data_width, row->count);
    } else if (!survey->past_header && row->count > survey->data_width) { /* what came before it was a title */
        survey->header_line = row->count > 1 ? row->line : 0;
        survey->data_line = SIZE_MAX;
        survey->data_width = 0;
    }
    return ++survey->rows < LEADING_ROWS;
}

/* The delimiter that leaves the most numbers wins. A comma may be a decimal mark, so it loses ties. */
static struct survey survey_file(const char *text, size_t size, const char *known) {
    struct survey best = {.score = -1};
    for (const char *delimiter = "\t;,| "; *delimiter; delimiter++) {
        struct survey survey = {.known = known, .delimiter = *delimiter, .data_line = SIZE_MAX};
        csv_each_row(text, size, *delimiter, survey_row, &survey);
        if (survey.score > best.score)
            best = survey;
    }
    if (best.named_line) {
        best.header_line = best.named_line;
        best.data_line = best.named_line + 1;
    }
    return best;
}

struct reader {
    struct sheet *sheet;
    struct survey survey;
    size_t capacity;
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
    const struct csv_row names = without_comment_sign(row);
    const size_t skipped = reader->survey.delimiter == ' ' && strcmp(names.fields[0], "#") == 0;
    if (!set_width(reader, names.count - skipped, row->line))
        return false;
    for (size_t j = skipped; j < names.count; j++)
        reader->sheet->columns[j - skipped].name = text_copy(names.fields[j]);
    reader->sheet->header_line = row->line;
    return true;
}

static bool take_first_row(struct reader *reader, const struct csv_row *row) {
    struct sheet *sheet = reader->sheet;
    if (!sheet->columns) {
        reader->ambiguous_first_row = row->count > 2 && counts_from_zero(row, 0, row->count);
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

/* R's write.table gives its row names, which are text or 1, 2, ..., no cell in the header. */
static bool starts_with_row_name(const struct sheet *sheet, const struct csv_row *row) {
    double value = 0;
    return row->count == sheet->width &&
           (read_number(row->fields[0], &value) == NOT_A_NUMBER || value == (double)sheet->rows + 1);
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

static bool take_numbers(struct reader *reader, const struct csv_row *row) {
    struct sheet *sheet = reader->sheet;
    if (sheet->rows == 0 && !take_first_row(reader, row))
        return false;
    if (reader->long_row_line && !starts_with_row_name(sheet, row))
        return ragged(reader, reader->long_row_line, sheet->width, sheet->width - 1);
    if (row->count > sheet->width || row->width < sheet->width)
        return ragged(reader, row->line, row->count, sheet->width);
    sheet->values = reserve(sheet->values, &reader->capacity, (sheet->rows + 1) * sheet->width, sizeof(double));
    double *values = sheet->values + sheet->rows * sheet->width;
    for (size_t j = 0; j < sheet->width; j++) {
        const enum mark mark = read_number(row->fields[j], &values[j]);
        if (!reader->mark_lines[mark])
            reader->mark_lines[mark] = row->line;
        if (mark == NOT_A_NUMBER) {
            values[j] = NAN;
            if (!sheet->columns[j].fault)
                blame(sheet, row, j);
        }
    }
    sheet->rows++;
    return true;
}

static bool take_row(void *context, const struct csv_row *row) {
    struct reader *reader = context;
    if (row->line == reader->survey.header_line)
        reader->ok = take_header(reader, row);
    else if (row->line >= reader->survey.data_line)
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
    if (comma && !lines[MARK_COMMA] && reader->survey.delimiter != ';')
        return fail(error, (struct place){path, comma},
                    "the comma in a number like 1,234 could mark decimals or thousands; write 1.234 or 1234");
    if (reader->ambiguous_first_row && (comma || lines[MARK_POINT]))
        return fail(error, (struct place){path, reader->survey.data_line},
                    "the row 0, 1, 2, ... could be data or a header; give the file a header with names");
    return true;
}

static bool read_text(struct sheet *sheet, const char *text, size_t size, const char *known, struct error *error) {
    if (memchr(text, '\0', size))
        return fail(error, in_file(sheet->path), "is neither HDF5 nor UTF-8 text; save it as \"CSV UTF-8\"");
    struct reader reader = {.sheet = sheet, .survey = survey_file(text, size, known), .error = error, .ok = true};
    const size_t open_quote = csv_each_row(text, size, reader.survey.delimiter, take_row, &reader);
    if (open_quote)
        return fail(error, (struct place){sheet->path, open_quote}, "a quote is never closed");
    return reader.ok && is_unambiguous(&reader, error);
}

bool sheet_read_csv(struct sheet *sheet, const char *known, struct error *error) {
    char *text = NULL;
    size_t size = 0;
    if (!text_read_file(sheet->path, FILE_BYTES_MAX, &text, &size, error))
        return false;
    const size_t byte_order_mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    sheet->ordered = true;
    const bool ok = read_text(sheet, text + byte_order_mark, size - byte_order_mark, known, error);
    free(text);
    return ok;
}
