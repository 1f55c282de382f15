/* The user's own table. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/columns.h"
#include "data/table_classes.h"

enum { TRAIN, TEST, TEST_POINTS, LABEL, IGNORE, CLASSES };

static const struct param params[] = {
    [TRAIN] = {"train", PARAM_PATH, .help = "CSV or HDF5 file of training rows", .required = true},
    [TEST] = {"test", PARAM_PATH, .help = "file of test rows; without it they are held out of train"},
    [TEST_POINTS] = PARAM_TEST_ROWS,
    [LABEL] = {"label", PARAM_TEXT, .help = "name or number of the label column (the last)"},
    [IGNORE] = {"ignore", PARAM_NAMES, .help = "names or numbers of columns that are not inputs"},
    [CLASSES] = PARAM_CLASSES,
    {0},
};

static size_t label_column(const struct columns *columns) { return columns->index[columns->count - 1]; }

/* Takes over the sheet's values, so that a large table is never held twice. */
static bool keep_columns(struct sheet *sheet, const struct columns *columns, const struct classes *classes,
                         struct rows *rows, struct error *error) {
    *rows = (struct rows){sheet->rows, columns->count, sheet->values, false};
    double *row = allocate_doubles(rows->width, "a row");
    for (size_t i = 0; i < rows->count; i++) {
        for (size_t j = 0; j < rows->width; j++)
            row[j] = sheet->values[i * sheet->width + columns->index[j]] + 0.0; /* -0 hashes as 0 */
        memcpy(rows_at(rows, i), row, rows->width * sizeof *row);
    }
    free(row);
    sheet->values = nullptr;
    return !classes->count || table_apply_classes(sheet, label_column(columns), classes, rows, error);
}

static bool read_files(struct data *data, struct pool *pool, struct classes *classes, struct error *error) {
    const struct setting *settings = data->settings;
    const char *label = setting_text(&settings[LABEL]), *test_path = setting_text(&settings[TEST]);
    double number = 0;
    const char *known = label && !text_to_number(label, &number) ? label : nullptr;
    bool (*read)(const char *, const char *, struct sheet *, struct error *) =
        data->classify ? sheet_read_words : sheet_read;
    struct sheet train = {0}, test = {0};
    struct columns chosen = {0}, matched = {0};
    bool ok = read(setting_text(&settings[TRAIN]), known, &train, error) &&
              columns_choose(&train, &settings[LABEL], &settings[IGNORE], data, &chosen, error) &&
              (!data->classify || table_find_classes(&train, label_column(&chosen), classes, data, error));
    if (ok && test_path)
        ok = read(test_path, known, &test, error) && columns_match(&train, &chosen, &test, &matched, error) &&
             keep_columns(&test, &matched, classes, &pool->test, error);
    ok = ok && keep_columns(&train, &chosen, classes, &pool->train, error);
    free(chosen.index);
    free(matched.index);
    sheet_clear(&train);
    sheet_clear(&test);
    return ok;
}

static bool table_open(struct data *data, struct error *error) {
    const struct setting *settings = data->settings;
    if (settings[CLASSES].count && !data->classify)
        return fail(error, settings[CLASSES].place, "a table's classes need data.task: classification");
    struct pool *pool = pool_new(data);
    struct classes classes;
    const bool ok = classes_start(&classes, &settings[CLASSES], error) && read_files(data, pool, &classes, error);
    pool->classes = classes.count;
    classes_clear(&classes);
    return ok && pool_finish(data, &settings[TEST_POINTS], setting_text(&settings[settings[TEST].count ? TEST : TRAIN]),
                             error);
}

const struct source source_table = {
    .name = "table",
    .help = "rows of a CSV or HDF5 file",
    .params = params,
    .open = table_open,
    POOL_MEMBERS,
};
