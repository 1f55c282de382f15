#include "data/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* Fewer rows than this can count up by chance. */
static constexpr int COUNTING_ROWS = 5;

static bool is_unnamed(const struct sheet *sheet, size_t column) {
    const char *name = sheet->columns[column].name;
    /* pandas and readr give these names to an unnamed column when they read it */
    return name && (name[0] == '\0' || strncmp(name, "Unnamed: ", 9) == 0 || strcmp(name, "...1") == 0);
}

static bool counts_rows(const struct sheet *sheet, size_t column) {
    const double *values = sheet->values + column;
    for (size_t i = 1; i < sheet->rows; i++)
        if (values[i * sheet->width] != values[0] + (double)i)
            return false;
    return sheet->rows >= COUNTING_ROWS && (values[0] == 0 || values[0] == 1);
}

static bool is_row_index(const struct sheet *sheet, size_t column) {
    for (size_t j = 0; j <= column; j++)
        if (!is_unnamed(sheet, j))
            return false;
    for (size_t i = 0; i < sheet->rows; i++) {
        const double value = sheet->values[i * sheet->width + column];
        if (!isnan(value) && value != floor(value))
            return false;
    }
    return true;
}

static bool has_no_numbers(const struct sheet *sheet, size_t column) {
    for (size_t i = 0; i < sheet->rows; i++)
        if (!isnan(sheet->values[i * sheet->width + column]))
            return false;
    return true;
}

static bool find_label(const struct sheet *sheet, const struct setting *label, size_t *column, struct error *error) {
    *column = sheet->width - 1;
    if (label->count)
        return sheet_require(sheet, setting_text(label), column, error);
    return sheet->ordered || fail(error, in_file(sheet->path), "say with data.label which dataset holds the labels");
}

static bool consider_input(const struct sheet *sheet, size_t column, struct data *data, struct columns *columns,
                           struct error *error) {
    const struct place header = {sheet->path, sheet->header_line};
    if (is_row_index(sheet, column) || (is_unnamed(sheet, column) && has_no_numbers(sheet, column))) {
        data_note(data, "%s: column %zu has no name; taken for a row index or a spacer, and left out", sheet->path,
                  column + 1);
        return true;
    }
    if (is_unnamed(sheet, column))
        return fail(error, header, "column %zu has no name; name it if it is an input, or else set data.ignore: [%zu]",
                    column + 1, column + 1);
    if (has_no_numbers(sheet, column) && sheet->rows > 1)
        return fail(error, in_file(nullptr), "%s; if the column is not an input, set data.ignore: [%zu]",
                    sheet->columns[column].fault, column + 1);
    if (column == 0 && sheet->width > 2 && counts_rows(sheet, 0)) {
        if (!sheet_has_header(sheet))
            return fail(error, header,
                        "column 1 counts the rows; set data.ignore: [1], or add a header that names it as an input");
        data_note(data, "%s: column '%.80s' counts the rows and is used as an input; data.ignore leaves it out",
                  sheet->path, sheet->columns[0].name);
    }
    columns->index[columns->count++] = column;
    return true;
}

/* Where the sheet keeps words, they may be the labels. */
static bool check_numbers(const struct sheet *sheet, const struct columns *columns, struct error *error) {
    const size_t last = columns->index[columns->count - 1];
    if (sheet_check_numbers(sheet, columns->index, columns->count - sheet->keeps_words, error))
        return true;
    if (!sheet->keeps_words && has_no_numbers(sheet, last) && strcmp(error->message, sheet->columns[last].fault) == 0)
        error_append(error, "; if these labels are classes, set data.task: classification");
    return false;
}

bool columns_choose(const struct sheet *sheet, const struct setting *label, const struct setting *ignore,
                    struct data *data, struct columns *columns, struct error *error) {
    *columns = (struct columns){.index = allocate(sheet->width, sizeof(size_t))};
    bool *ignored = allocate(sheet->width, sizeof *ignored);
    size_t labels = 0;
    bool ok = find_label(sheet, label, &labels, error);
    for (size_t i = 0, column = 0; ok && i < ignore->count; i++) {
        ok = sheet_require(sheet, ignore->values[i].text, &column, error);
        ignored[column] = true;
    }
    if (ok && ignored[labels])
        ok = fail(error, ignore->place, "ignore names column %zu, which holds the labels", labels + 1);
    for (size_t j = 0; ok && j < sheet->width; j++)
        if (j != labels && !ignored[j])
            ok = consider_input(sheet, j, data, columns, error);
    free(ignored);
    if (!ok)
        return false;
    if (columns->count == 0)
        return fail(error, in_file(sheet->path), "has no input columns beside the labels");
    if (!label->count)
        data_note(data, "%s: data.label is not set, so the labels are the last column, '%.80s'", sheet->path,
                  sheet_has_header(sheet) ? sheet->columns[labels].name : text_number((double)labels + 1).text);
    columns->index[columns->count++] = labels;
    return check_numbers(sheet, columns, error);
}

static bool match_names(const struct sheet *train, const struct columns *chosen, const struct sheet *test,
                        struct columns *columns, struct error *error) {
    const struct place header = {test->path, test->header_line};
    for (size_t j = 0; j < chosen->count; j++) {
        const size_t same = chosen->index[j];
        const char *name = train->columns[same].name;
        columns->index[j] = same;
        if (!(same < test->width && strcmp(test->columns[same].name, name) == 0) &&
            !sheet_find(test, name, &columns->index[j]))
            return fail(error, header, "lacks the column '%.80s' of %s", name, train->path);
    }
    for (size_t j = 0, unused = 0; test->width > chosen->count && j < test->width; j++)
        if (!is_unnamed(test, j) && !sheet_find(train, test->columns[j].name, &unused))
            return fail(error, header, "has a column '%.80s' that %s lacks", test->columns[j].name, train->path);
    return true;
}

static size_t index_columns(const struct sheet *sheet) {
    size_t count = 0;
    while (count < sheet->width && is_row_index(sheet, count))
        count++;
    return count;
}

static bool match_positions(const struct sheet *train, const struct columns *chosen, const struct sheet *test,
                            struct columns *columns, struct error *error) {
    /* Only one of the files can have a header here, and the other may or may not keep its row index. */
    const bool alike = train->width == test->width && index_columns(test) == 0;
    const size_t train_skip = alike ? 0 : index_columns(train), test_skip = index_columns(test);
    if (train->width - train_skip != test->width - test_skip || chosen->index[chosen->count - 1] < train_skip)
        return fail(error, in_file(test->path), "has %zu columns, but %s has %zu", test->width - test_skip, train->path,
                    train->width - train_skip);
    if (!train->ordered || !test->ordered)
        return fail(error, in_file(test->path), "its columns cannot be matched to those of %s: name them in both",
                    train->path);
    for (size_t j = 0; j < chosen->count; j++)
        columns->index[j] = chosen->index[j] - train_skip + test_skip;
    return true;
}

bool columns_match(const struct sheet *train, const struct columns *chosen, const struct sheet *test,
                   struct columns *columns, struct error *error) {
    *columns = (struct columns){chosen->count, allocate(chosen->count, sizeof(size_t))};
    const bool named = sheet_has_header(train) && sheet_has_header(test);
    return (named ? match_names : match_positions)(train, chosen, test, columns, error) &&
           check_numbers(test, columns, error);
}
