#include "analysis/curve_file.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/csv_layout.h"
#include "data/sheet.h"
#include "models/method.h"

/* The first KEYS columns tell curves apart. */
enum {
    MODEL,
    D,
    NOISE,
    RIDGE,
    FURTHER,
    KEYS = CURVE_KEYS_MAX,
    TRIAL = KEYS,
    N,
    EXCESS,
    VARIANCE_NOISE,
    TRAIN_MSE,
    COLUMNS
};

static const char *const usual_keys[FURTHER] = {"model", "d", "noise", "ridge"};

#define ABSENT SIZE_MAX

struct file {
    struct sheet sheet;
    const char *names[COLUMNS]; /* nullptr for a key that is not in use */
    size_t columns[COLUMNS];
    size_t *order; /* of the rows: by curve, trial and n */
};

/* Rows order[first] to order[end - 1]. */
struct group_of_rows {
    size_t first, end, earliest;
    struct curve curve;
};

static double number_at(const struct file *file, size_t row, size_t column) {
    return file->columns[column] == ABSENT ? NAN : file->sheet.values[row * file->sheet.width + file->columns[column]];
}

static const char *text_at(const struct file *file, size_t row, size_t column) {
    char *const *texts = file->columns[column] == ABSENT ? nullptr : file->sheet.columns[file->columns[column]].texts;
    return texts ? texts[row] : "";
}

/* By number if both are numbers, so that 1 is 1.0. A model's name is always text. */
static int compare_cells(const struct file *file, size_t a, size_t b, size_t column) {
    const double first = number_at(file, a, column), second = number_at(file, b, column);
    if (column == MODEL || (isnan(first) && isnan(second)))
        return strcmp(text_at(file, a, column), text_at(file, b, column));
    return isnan(first) || isnan(second) ? COMPARE(isnan(first) != 0, isnan(second) != 0) : COMPARE(first, second);
}

static int compare_up_to(const struct file *file, size_t a, size_t b, size_t end) {
    int order = 0;
    for (size_t column = 0; order == 0 && column < end; column++)
        order = file->columns[column] == ABSENT ? 0 : compare_cells(file, a, b, column);
    return order;
}

static int compare_rows(const void *a, const void *b, void *file) {
    const size_t first = *(const size_t *)a, second = *(const size_t *)b;
    const int order = compare_up_to(file, first, second, EXCESS);
    return order ? order : COMPARE(first, second);
}

/* After 316, an n of 1.000 is a thousand, unless the file writes some thousands without a separator. */
static bool has_separator(const struct file *file, size_t row) {
    const char *text = text_at(file, row, N);
    bool likely = row > 0 && strlen(text) - strcspn(text, ".,") == 4 && !strpbrk(text_at(file, row - 1, N), ".,") &&
                  number_at(file, row, N) < number_at(file, row - 1, N);
    for (size_t other = 0; likely && other < file->sheet.rows; other++)
        likely = number_at(file, other, N) < 1000;
    return likely;
}

static bool check_row(const struct file *file, size_t row, struct error *error) {
    const struct place place = sheet_place(&file->sheet, row);
    const char *excess = text_at(file, row, EXCESS);
    if (number_at(file, row, N) < 1)
        return fail(error, place, "n must be 1 or more, not %g", number_at(file, row, N));
    if (has_separator(file, row))
        return fail(error, place, "n is %.40s; write it without a thousands separator", text_at(file, row, N));
    if (number_at(file, row, NOISE) < 0)
        return fail(error, place, "noise must be 0 or more, not %g", number_at(file, row, NOISE));
    if (isnan(number_at(file, row, EXCESS)) && !csv_is_missing(excess))
        return fail(error, place, "excess is '%.80s', which is not a number; leave it empty if the fit failed", excess);
    return true;
}

/* False if there is no room. */
static bool add_key(struct file *file, const char *name) {
    for (size_t column = 0; column < COLUMNS; column++)
        if (file->names[column] && strcasecmp(file->names[column], name) == 0)
            return true;
    size_t column = FURTHER;
    while (column < KEYS && file->names[column])
        column++;
    if (column < KEYS)
        file->names[column] = name;
    return column < KEYS;
}

static void add_method_keys(struct file *file, const struct method *method) {
    if (method->kind_key)
        add_key(file, method->kind_key);
    for (size_t i = 0; method->kind(i).name; i++)
        for (const struct param *param = method->kind(i).params; param->name; param++)
            add_key(file, param->name);
}

static bool choose_keys(struct file *file, char *by, struct error *error) {
    for (size_t column = 0; column < FURTHER; column++)
        file->names[column] = by ? nullptr : usual_keys[column];
    if (!by) {
        add_key(file, "method");
        for (const struct method *const *method = methods; *method; method++)
            add_method_keys(file, *method);
    }
    for (const char *name = strsep(&by, ","); name; name = strsep(&by, ",")) {
        name += strspn(name, " ");
        for (size_t column = 0; column < FURTHER; column++)
            file->names[column] = strcasecmp(name, usual_keys[column]) == 0 ? usual_keys[column] : file->names[column];
        if (!add_key(file, name))
            return fail(error, in_file(nullptr), "--by takes at most %d further columns", KEYS - FURTHER);
    }
    return true;
}

static bool find_columns(const char *path, char *by, struct file *file, struct error *error) {
    const char *wanted[COLUMNS + 1] = {0};
    if (!choose_keys(file, by, error))
        return false;
    for (size_t column = 0, count = 0; column <= EXCESS; column++)
        if (file->names[column])
            wanted[count++] = file->names[column];
    if (!sheet_read_text(path, file->names[EXCESS], wanted, &file->sheet, error))
        return false;
    for (size_t column = COLUMNS; column-- > 0;) {
        const char *name = file->names[column];
        if (name && (column == N || column == EXCESS || (by && column < KEYS))) {
            if (!sheet_require_named(&file->sheet, name, &file->columns[column], error))
                return false;
        } else if (!name || !sheet_find(&file->sheet, name, &file->columns[column])) {
            file->columns[column] = ABSENT;
        }
    }
    return true;
}

static bool has_numbers(const struct file *file, size_t column) {
    for (size_t row = 0; row < file->sheet.rows; row++)
        if (!isnan(number_at(file, row, column)))
            return true;
    return false;
}

/* A no-break space looks the same, so it must not make another model. */
static void plain_spaces(char *text) {
    for (char *at = strstr(text, "\u00A0"); at; at = strstr(at, "\u00A0")) {
        memmove(at, at + 1, strlen(at));
        *at = ' ';
    }
}

static bool read_file(const char *path, char *by, struct file *file, struct error *error) {
    const struct sheet *sheet = &file->sheet;
    if (!find_columns(path, by, file, error))
        return false;
    if (sheet->rows > CURVE_VALUES_MAX)
        return fail(error, in_file(path), "has %zu rows; the limit is %d", sheet->rows, CURVE_VALUES_MAX);
    if (!sheet_check_numbers(sheet, &file->columns[N], 1, error) ||
        (has_numbers(file, NOISE) && !sheet_check_numbers(sheet, &file->columns[NOISE], 1, error)))
        return false;
    file->order = allocate(sheet->rows, sizeof *file->order);
    for (size_t row = 0; row < sheet->rows; row++) {
        file->order[row] = row;
        plain_spaces((char *)text_at(file, row, MODEL));
        if (!check_row(file, row, error))
            return false;
    }
    qsort_r(file->order, sheet->rows, sizeof *file->order, compare_rows, file);
    return true;
}

static int compare_numbers(const void *a, const void *b) { return COMPARE(*(const double *)a, *(const double *)b); }

/* Sorts them, and returns how many differ. */
static size_t keep_distinct(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    return kept;
}

/* A column that is not read, and that holds text or few values, may be what tells rows of one n apart. */
static const char *likely_setting(const struct file *file, const struct group_of_rows *rows) {
    const struct sheet *sheet = &file->sheet;
    const size_t count = rows->end - rows->first;
    double *values = allocate(count, sizeof *values);
    const char *found = nullptr;
    for (size_t j = 0; !found && j < sheet->width; j++) {
        bool used = false, text = false;
        for (size_t column = 0; column < COLUMNS; column++)
            used = used || file->columns[column] == j;
        for (size_t i = 0; i < count; i++) {
            values[i] = sheet->values[file->order[rows->first + i] * sheet->width + j];
            text = text || isnan(values[i]);
        }
        const size_t distinct = used || text ? 0 : keep_distinct(values, count);
        if (!used && sheet->columns[j].name[0] && (text || (distinct > 1 && 2 * distinct <= count)))
            found = sheet->columns[j].name;
    }
    free(values);
    return found;
}

/* Without a trial column, rows of one n are trials in their order. */
static bool number_trials(const struct file *file, struct group_of_rows *rows, size_t *trials, struct error *error) {
    const bool named = file->columns[TRIAL] != ABSENT;
    bool checked = false;
    rows->curve.trials = 1;
    for (size_t i = 1; i < rows->end - rows->first; i++) {
        const size_t before = file->order[rows->first + i - 1], row = file->order[rows->first + i];
        const bool repeated = compare_up_to(file, before, row, EXCESS) == 0;
        const char *setting = repeated && !checked ? likely_setting(file, rows) : nullptr;
        checked = checked || repeated;
        if (repeated && (named || setting)) {
            error_set(error, sheet_place(&file->sheet, row), "has the same n%s as line %zu; ",
                      named ? " and trial" : "", sheet_place(&file->sheet, before).line);
            error_append(error, "list the columns that tell curves apart with --by");
            if (setting && !named)
                error_append(error, ", or if '%.80s' numbers the trials, name it trial", setting);
            return false;
        }
        trials[i] = named      ? trials[i - 1] + (compare_cells(file, before, row, TRIAL) != 0)
                    : repeated ? trials[i - 1] + 1
                               : 0;
        rows->curve.trials = larger(rows->curve.trials, trials[i] + 1);
    }
    return true;
}

/* An optional column counts if every fit of the curve has it. */
static bool is_complete(const struct file *file, const struct group_of_rows *rows, size_t column) {
    for (const size_t *row = file->order + rows->first; row < file->order + rows->end; row++)
        if (isnan(number_at(file, *row, column)) && !isnan(number_at(file, *row, EXCESS)))
            return false;
    return true;
}

static void fill(const struct file *file, struct group_of_rows *rows, const size_t *trials) {
    struct curve *curve = &rows->curve;
    const bool split = is_complete(file, rows, VARIANCE_NOISE);
    curve_allocate(curve, split, is_complete(file, rows, TRAIN_MSE));
    for (size_t i = 0; i < rows->end - rows->first; i++) {
        const size_t row = file->order[rows->first + i];
        const double n = number_at(file, row, N), excess = number_at(file, row, EXCESS);
        const double noisy = split ? number_at(file, row, VARIANCE_NOISE) : excess;
        const double *at = bsearch(&n, curve->n, curve->points, sizeof n, compare_numbers);
        curve_set(curve, (size_t)(at - curve->n), trials[i], noisy, excess - noisy, number_at(file, row, TRAIN_MSE));
    }
}

static bool gather(const struct file *file, struct group_of_rows *rows, struct error *error) {
    const size_t count = rows->end - rows->first;
    size_t *trials = allocate(count, sizeof *trials);
    double *n = allocate(count, sizeof *n);
    rows->earliest = ABSENT;
    for (size_t i = 0; i < count; i++) {
        n[i] = number_at(file, file->order[rows->first + i], N);
        rows->earliest = smaller(rows->earliest, file->order[rows->first + i]);
    }
    rows->curve = (struct curve){keep_distinct(n, count), .n = n, .noise = number_at(file, rows->earliest, NOISE)};
    bool ok =
        rows->curve.points <= CURVE_POINTS_MAX || fail(error, sheet_place(&file->sheet, rows->earliest),
                                                       "this curve has more than %d values of n", CURVE_POINTS_MAX);
    ok = ok && number_trials(file, rows, trials, error);
    if (ok && rows->curve.points * rows->curve.trials > smaller(CURVE_VALUES_MAX, larger(100 * count, 100000)))
        ok = fail(error, sheet_place(&file->sheet, rows->earliest),
                  "this curve has %zu values of n and %zu trials in %zu rows; most trials should share their n",
                  rows->curve.points, rows->curve.trials, count);
    if (ok)
        fill(file, rows, trials);
    free(trials);
    return ok;
}

static struct curve_name name_of(const struct file *file, size_t row) {
    struct curve_name name = {0};
    for (size_t column = 0; column < KEYS; column++)
        if (column < FURTHER || file->columns[column] != ABSENT) {
            name.columns[name.count] = column < FURTHER ? usual_keys[column] : file->names[column];
            name.texts[name.count++] = text_at(file, row, column);
        }
    return name;
}

static int compare_groups(const void *a, const void *b) {
    return COMPARE(((const struct group_of_rows *)a)->earliest, ((const struct group_of_rows *)b)->earliest);
}

bool each_curve_in_file(const char *path, char *by,
                        void (*visit)(void *, const struct curve_name *, const struct curve *), void *context,
                        struct error *error) {
    struct file file = {.names = {[TRIAL] = "trial", "n", "excess", "variance_noise", "train_mse"}};
    bool ok = read_file(path, by, &file, error);
    struct group_of_rows *groups = nullptr;
    size_t count = 0, capacity = 0;
    for (size_t first = 0, end = 0; ok && first < file.sheet.rows; first = end) {
        while (end < file.sheet.rows && compare_up_to(&file, file.order[first], file.order[end], KEYS) == 0)
            end++;
        groups = reserve(groups, &capacity, count + 1, sizeof *groups);
        groups[count] = (struct group_of_rows){first, .end = end};
        ok = gather(&file, &groups[count++], error);
    }
    if (ok && groups)
        qsort(groups, count, sizeof *groups, compare_groups);
    for (size_t i = 0; i < count; i++) {
        const struct curve_name name = name_of(&file, groups[i].earliest);
        if (ok)
            visit(context, &name, &groups[i].curve);
        curve_clear(&groups[i].curve);
    }
    free(groups);
    free(file.order);
    sheet_clear(&file.sheet);
    return ok;
}
