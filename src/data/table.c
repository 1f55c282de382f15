/* The user's own table. Test rows are the same in all trials; each trial takes its own random training rows. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/node.h"
#include "base/text.h"
#include "data/columns.h"
#include "data/data.h"

enum { TRAIN, TEST, TEST_POINTS, LABEL, IGNORE };
enum { DEFAULT_HELD_OUT = 2000 };

static const struct param params[] = {
    [TRAIN] = {"train", PARAM_PATH, .help = "CSV or HDF5 file of training rows", .required = true},
    [TEST] = {"test", PARAM_PATH, .help = "file of test rows; without it they are held out of train"},
    [TEST_POINTS] = {"test_points", PARAM_COUNT, .help = "test rows to use (all of test, or 2000 of train)",
                     .most = 1e8},
    [LABEL] = {"label", PARAM_TEXT, .help = "name or number of the label column (the last)"},
    [IGNORE] = {"ignore", PARAM_NAMES, .help = "names or numbers of columns that are not inputs"},
    {0},
};

/* Each row holds the inputs and then the label. */
struct rows {
    size_t count, width;
    double *values;
};

struct table {
    struct rows train, test;
    bool shared; /* the values belong to the node */
};

static size_t bytes_of(const struct rows *rows) { return rows->count * rows->width * sizeof(double); }

/* Takes over the sheet's values, so that a large table is never held twice. */
static struct rows keep_columns(struct sheet *sheet, const struct columns *columns) {
    const struct rows rows = {sheet->rows, columns->count, sheet->values};
    double *row = allocate_doubles(rows.width, "a row");
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t j = 0; j < rows.width; j++)
            row[j] = sheet->values[i * sheet->width + columns->index[j]] + 0.0; /* -0 hashes as 0 */
        memcpy(rows.values + i * rows.width, row, rows.width * sizeof *row);
    }
    free(row);
    sheet->values = NULL;
    return rows;
}

static bool read_files(struct data *data, struct table *table, struct error *error) {
    const struct setting *settings = data->settings;
    const char *label = setting_text(&settings[LABEL]), *test_path = setting_text(&settings[TEST]);
    double number = 0;
    const char *known = label && !text_to_number(label, &number) ? label : NULL;
    struct sheet train = {0}, test = {0};
    struct columns chosen = {0}, matched = {0};
    bool ok = sheet_read(setting_text(&settings[TRAIN]), known, &train, error) &&
              columns_choose(&train, &settings[LABEL], &settings[IGNORE], data, &chosen, error);
    if (ok && test_path)
        ok = sheet_read(test_path, known, &test, error) && columns_match(&train, &chosen, &test, &matched, error);
    if (ok)
        table->train = keep_columns(&train, &chosen);
    if (ok && test_path)
        table->test = keep_columns(&test, &matched);
    free(chosen.index);
    free(matched.index);
    sheet_clear(&train);
    sheet_clear(&test);
    return ok;
}

/* The caller frees the list, which has the chosen rows first. */
static size_t *choose_rows(const struct rows *rows, struct stream stream, size_t count) {
    size_t *order = allocate(rows->count, sizeof *order);
    for (size_t i = 0; i < rows->count; i++)
        order[i] = i;
    stream.d = 0; /* the same rows at every d */
    random_choose(stream, order, rows->count, count);
    return order;
}

/* Moves `count` random rows out of `from`. Both parts keep the file's order. */
static struct rows split_off(struct rows *from, uint64_t seed, size_t count) {
    size_t *order = choose_rows(from, (struct stream){.seed = seed, .purpose = PURPOSE_TEST}, count);
    bool *chosen = allocate(from->count, sizeof *chosen);
    for (size_t i = 0; i < count; i++)
        chosen[order[i]] = true;
    const size_t total = from->count, width = from->width;
    struct rows part = {0, width, allocate_doubles(count * width, "test rows")};
    from->count = 0;
    for (size_t i = 0; i < total; i++) {
        struct rows *to = chosen[i] ? &part : from;
        memmove(to->values + to->count++ * width, from->values + i * width, width * sizeof(double));
    }
    free(chosen);
    free(order);
    return part;
}

static bool fix_test_rows(const struct data *data, struct table *table, struct error *error) {
    const struct setting *asked = &data->settings[TEST_POINTS];
    const bool own_file = data->settings[TEST].count > 0;
    if (own_file && !asked->count)
        return true;
    const size_t count = asked->count ? (size_t)asked->values[0].number : DEFAULT_HELD_OUT;
    struct rows *from = own_file ? &table->test : &table->train;
    if (count + !own_file > from->count)
        return fail(error, asked->place, "cannot take %zu test rows from the %zu of %s; set a smaller test_points",
                    count, from->count, setting_text(&data->settings[own_file ? TEST : TRAIN]));
    const struct rows part = split_off(from, data->seed, count);
    free(table->test.values);
    table->test = part;
    return true;
}

static uint64_t hash_of(const struct rows *rows) {
    return XXH3_64bits_withSeed(rows->values, bytes_of(rows), rows->width);
}

static bool table_open(struct data *data, struct error *error) {
    struct table *table = data->state = allocate(1, sizeof *table);
    if (!read_files(data, table, error) || !fix_test_rows(data, table, error))
        return false;
    data->train_rows = table->train.count;
    data->held_bytes = bytes_of(&table->train) + bytes_of(&table->test);
    data->summary = (struct data_summary){
        .inputs = table->train.width - 1,
        .test_points = table->test.count,
        .has_signal = true,
        .train_hash = hash_of(&table->train),
        .test_hash = hash_of(&table->test),
    };
    return true;
}

static void table_share(struct data *data, MPI_Comm node) {
    struct table *table = data->state = data->state ? data->state : allocate(1, sizeof *table);
    const size_t width = data->summary.inputs + 1;
    table->train = (struct rows){data->train_rows, width, table->train.values};
    table->test = (struct rows){data->summary.test_points, width, table->test.values};
    table->train.values = (double *)node_share(node, table->train.values, bytes_of(&table->train));
    table->test.values = (double *)node_share(node, table->test.values, bytes_of(&table->test));
    table->shared = true;
}

static void table_draw(const struct data *data, struct stream stream, struct sample *sample) {
    const struct table *table = data->state;
    const bool training = stream.purpose == PURPOSE_TRAIN;
    const struct rows *rows = training ? &table->train : &table->test;
    size_t *order = choose_rows(rows, stream, training ? sample->count : 0);
    for (size_t i = 0; i < sample->count; i++) {
        const double *row = rows->values + order[i] * rows->width;
        memcpy(sample->x + i * sample->d, row, sample->d * sizeof *row);
        sample->y[i] = row[sample->d];
    }
    free(order);
}

static void table_close(void *state) {
    struct table *table = state;
    if (table->shared) {
        node_release(table->train.values);
        node_release(table->test.values);
    } else {
        free(table->train.values);
        free(table->test.values);
    }
    free(table);
}

const struct source source_table = {
    .name = "table",
    .help = "rows of a CSV or HDF5 file",
    .params = params,
    .support = SUPPORT_FILES,
    .open = table_open,
    .share = table_share,
    .draw = table_draw,
    .close = table_close,
};
