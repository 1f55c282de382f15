#include "data/table_classes.h"

#include <math.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/csv_layout.h"

/* Where classes have so many rows on average, a word in only one is taken for a slip. */
static constexpr int USUAL_ROWS = 5;

static constexpr int CLASSES_NAMED = 12;

/* Goes through a column's labels in order. */
struct cursor {
    const struct sheet *sheet;
    const struct sheet_column *column;
    size_t words;
    struct value label;
    struct place place;
};

static bool advance(struct cursor *cursor, size_t row, double number, struct error *error) {
    const struct sheet_column *column = cursor->column;
    const struct word *word = cursor->words < column->word_count && column->words[cursor->words].row == row
                                  ? &column->words[cursor->words++]
                                  : nullptr;
    cursor->label = word ? (struct value){.text = word->text} : (struct value){.number = number};
    cursor->place = (struct place){cursor->sheet->path, word ? word->line : 0};
    return word || isfinite(number) || fail(error, in_file(nullptr), "%s", column->fault);
}

/* A word that the job does not list may be a slip for one that it does. */
static bool check_word(const struct cursor *cursor, const struct classes *classes, struct error *error) {
    const char *text = cursor->label.text;
    if (!text || (classes->chosen && classes_find(classes, cursor->label) != NO_CLASS))
        return true;
    if (!classes->chosen && !text[0])
        return fail(error, cursor->place, "a label is empty");
    if (!classes->chosen && csv_is_missing(text))
        return fail(error, cursor->place, "the label '%.80s' looks missing; if it is a class, list all in data.classes",
                    text);
    for (size_t i = 0; classes->chosen && i < classes->label_count; i++)
        if (classes->labels[i].label.text && text[0] && text[1] && strcasecmp(text, classes->labels[i].label.text) == 0)
            return fail(error, cursor->place,
                        "the label '%.80s' differs only in case from '%.80s' of data.classes; list it too", text,
                        classes->labels[i].label.text);
    return true;
}

static bool check_lone_words(const struct sheet *sheet, const struct sheet_column *column,
                             const struct classes *classes, struct error *error) {
    for (size_t i = 0; sheet->rows >= USUAL_ROWS * classes->count && i < column->word_count; i++) {
        const struct word *word = &column->words[i];
        if (classes->labels[classes_find(classes, (struct value){.text = word->text})].rows == 1) {
            error_set(error, (struct place){sheet->path, word->line},
                      "only one row has the label '%.80s'; mend it, or list the classes in data.classes", word->text);
            text_flatten(error->message);
            return false;
        }
    }
    return true;
}

/* Numbers sort first. */
static bool check_kinds(const struct sheet *sheet, const struct sheet_column *column, const struct classes *classes,
                        struct error *error) {
    if (column->word_count > 0 && !classes->labels[0].label.text)
        return fail(error, (struct place){sheet->path, column->words[0].line},
                    "the label '%.80s' is a word among numbers; mend it, or list the classes in data.classes",
                    column->words[0].text);
    return classes->count <= CLASSES_NAMED || 2 * classes->count <= sheet->rows ||
           fail(error, in_file(sheet->path), "its %zu rows have %zu different labels, which do not look like classes",
                sheet->rows, classes->count);
}

static void note_left_out(const struct sheet *sheet, const struct classes *classes, struct data *data) {
    size_t rows = sheet->rows;
    for (size_t i = 0; i < classes->label_count; i++)
        rows -= classes->labels[i].rows;
    if (rows > 0)
        data_note(data, "%s: %zu of its %zu rows have none of data.classes, and are left out", sheet->path, rows,
                  sheet->rows);
}

static void note_classes(const struct sheet *sheet, const struct classes *classes, struct data *data) {
    struct error list = {""};
    for (const struct class_label *entry = classes->labels;
         entry < classes->labels + smaller(classes->count, CLASSES_NAMED); entry++)
        error_append(&list, "%s%.40s (%zu)", entry->index ? ", " : "",
                     entry->label.text ? entry->label.text : text_number(entry->label.number).text, entry->rows);
    text_flatten(list.message);
    data_note(data, "%s: %zu classes, with their rows: %s%s", sheet->path, classes->count, list.message,
              classes->count > CLASSES_NAMED ? ", ..." : "");
}

bool table_find_classes(const struct sheet *sheet, size_t column, struct classes *classes, struct data *data,
                        struct error *error) {
    struct cursor cursor = {sheet, .column = &sheet->columns[column]};
    for (size_t i = 0; i < sheet->rows; i++)
        if (!advance(&cursor, i, sheet->values[i * sheet->width + column], error) ||
            !check_word(&cursor, classes, error) || !classes_see(classes, cursor.label, sheet->path, error))
            return false;
    if (!classes_settle(classes, sheet->path, error))
        return false;
    (classes->chosen ? note_left_out : note_classes)(sheet, classes, data);
    return classes->chosen || (check_kinds(sheet, cursor.column, classes, error) &&
                               check_lone_words(sheet, cursor.column, classes, error));
}

bool table_apply_classes(const struct sheet *sheet, size_t column, const struct classes *classes, struct rows *rows,
                         struct error *error) {
    struct cursor cursor = {sheet, .column = &sheet->columns[column]};
    char *name = cursor.column->name;
    if (name && classes_find(classes, (struct value){.text = name}) != NO_CLASS)
        return fail(error, (struct place){sheet->path, sheet->header_line},
                    "'%.80s' names the label column and is also a label; give the file one header, with other names",
                    name);
    rows->count = 0;
    for (size_t i = 0; i < sheet->rows; i++) {
        if (!advance(&cursor, i, rows_label(rows, i), error) || !check_word(&cursor, classes, error))
            return false;
        const size_t index = classes_find(classes, cursor.label);
        if (index == NO_CLASS && !classes->chosen)
            return fail(error, cursor.place, "no training row has the label '%.80s'",
                        cursor.label.text ? cursor.label.text : text_number(cursor.label.number).text);
        classes_keep_row(rows, i, index);
    }
    return true;
}
