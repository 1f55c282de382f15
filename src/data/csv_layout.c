#include "data/csv_layout.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"

static constexpr int LEADING_ROWS = 100;
static constexpr int NUMBER_LENGTH_MAX = 400;

enum mark csv_number(const char *field, double *value) {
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

size_t csv_count_numbers(const struct csv_row *row) {
    size_t numbers = 0;
    double value = 0;
    for (size_t j = 0; j < row->count; j++)
        numbers += csv_number(row->fields[j], &value) != NOT_A_NUMBER;
    return numbers;
}

bool csv_counts_from_zero(const struct csv_row *row, size_t first, size_t end) {
    for (size_t j = first; j < end; j++)
        if (strcmp(row->fields[j], text_number((double)(j - first)).text) != 0)
            return false;
    return end >= first + 2;
}

/* It differs from data by an empty cell above the row index, or by a name for the last column. */
static bool is_numbered_header(const struct csv_row *row) {
    double value = 0;
    const bool indexed = row->fields[0][0] == '\0';
    const bool last_named = csv_number(row->fields[row->count - 1], &value) == NOT_A_NUMBER;
    return (indexed || last_named) && csv_counts_from_zero(row, indexed, row->count - last_named);
}

bool csv_is_missing(const char *field) {
    static const char *const signs[] = {"",     "NA",  "N/A",      "#N/A", "NaN", "null",
                                        "None", "inf", "Infinity", "?",    "-",   "."};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasecmp(field, signs[i]) == 0)
            return true;
    return false;
}

static bool is_all_missing(const struct csv_row *row) {
    for (size_t j = 0; j < row->count; j++)
        if (!csv_is_missing(row->fields[j]))
            return false;
    return row->count > 1;
}

bool csv_is_comment(const struct csv_row *row, char delimiter) {
    return delimiter == ' ' ? strcmp(row->fields[0], "#") == 0 : strncmp(row->fields[0], "# ", 2) == 0;
}

size_t csv_names(const struct csv_row *row, char delimiter, const char **names) {
    const bool comment = csv_is_comment(row, delimiter);
    size_t count = 0;
    for (size_t j = comment && delimiter == ' '; j < row->count; j++)
        names[count++] = row->fields[j] + (comment && j == 0 ? 2 : 0);
    return count;
}

struct outline {
    size_t line, count;
    bool comment, data, has_known;
};

/* The first rows under one delimiter. */
struct survey {
    const char *known;
    char delimiter;
    double score; /* the sum of each row's share of numbers */
    size_t count;
    struct outline rows[LEADING_ROWS];
};

static bool survey_row(void *context, const struct csv_row *row) {
    struct survey *survey = context;
    const size_t numbers = csv_count_numbers(row);
    const char **names = allocate(row->count, sizeof *names);
    struct outline outline = {row->line, csv_names(row, survey->delimiter, names),
                              .comment = csv_is_comment(row, survey->delimiter)};
    for (size_t j = 0; survey->known && j < outline.count; j++)
        outline.has_known |= strcasecmp(names[j], survey->known) == 0;
    free(names);
    /* In doubt a row is data: that may end in a message, but never drops it. Spaces split a title into many fields. */
    const bool numeric = survey->delimiter == ' ' ? 2 * numbers >= row->count : numbers > 0;
    outline.data = (numeric || is_all_missing(row)) && !outline.comment && !is_numbered_header(row);
    survey->score += row->count > 1 ? (double)numbers / (double)row->count : 0;
    survey->rows[survey->count++] = outline;
    return survey->count < LEADING_ROWS;
}

/* The first data row of the commonest width, or nullptr. */
static const struct outline *first_full_row(const struct survey *survey) {
    const struct outline *best = nullptr, *end = survey->rows + survey->count;
    size_t most = 0;
    for (const struct outline *row = survey->rows; row < end; row++) {
        size_t alike = 0;
        for (const struct outline *other = row; row->data && other < end; other++)
            alike += other->data && other->count == row->count;
        if (alike > most) {
            most = alike;
            best = row;
        }
    }
    return best;
}

/* 0 for what cannot be the header. A row of the wrong width can, for then the table is refused as ragged. */
static int header_merit(const struct outline *row, size_t width, char delimiter) {
    const int fit = row->count == width ? 2 : row->count + 1 == width; /* R gives its row names no cell */
    if (row->count < smaller(width, 2) || (row->data && !row->has_known) || (row->comment && fit < 2) ||
        (delimiter == ' ' && !fit))
        return 0;
    return 8 * row->has_known + 2 * fit + (row->comment ? 0 : 1);
}

static struct csv_layout layout_of(const struct survey *survey) {
    struct csv_layout layout = {.delimiter = survey->delimiter, .data_line = SIZE_MAX};
    const struct outline *full = first_full_row(survey);
    int best = 0;
    for (const struct outline *row = survey->rows; full && row <= full; row++) {
        const int merit = header_merit(row, full->count, survey->delimiter);
        if (merit > best) {
            best = merit;
            layout.header_line = row->line;
            layout.data_line = row->line + 1;
        } else if (row->data) {
            layout.data_line = smaller(layout.data_line, row->line);
        }
    }
    return layout;
}

/* The delimiter that leaves the most numbers wins. A comma may be a decimal mark, so it loses ties. */
struct csv_layout csv_find_layout(const char *text, size_t size, const char *known) {
    struct survey best = {.score = -1};
    for (const char *delimiter = "\t;,| "; *delimiter; delimiter++) {
        struct survey survey = {.known = known, .delimiter = *delimiter};
        csv_each_row(text, size, *delimiter, survey_row, &survey);
        if (survey.score > best.score)
            best = survey;
    }
    return layout_of(&best);
}
