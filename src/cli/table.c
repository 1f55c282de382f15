#include "cli/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* An aligned table is printed in pages of so many rows, each with its own header. */
static constexpr int PAGE_ROWS = 20000;

struct column {
    const char *name;
    bool left;
    size_t width;           /* of its widest field */
    double setting;         /* the last, which the next row mostly repeats, */
    struct short_text text; /* and how it was written */
};

struct table {
    bool csv;
    struct column *columns;
    size_t column_count, column_capacity, at;
    size_t rows, waiting_rows;
    char *fields; /* of the waiting rows, each ended by a NUL */
    size_t used, capacity;
};

struct table *table_new(bool csv) {
    struct table *table = allocate(1, sizeof *table);
    table->csv = csv;
    return table;
}

static void add_field(struct table *table, const char *name, const char *text, bool left) {
    if (table->rows == 0) {
        table->columns =
            reserve(table->columns, &table->column_capacity, table->column_count + 1, sizeof *table->columns);
        table->columns[table->column_count++] = (struct column){name, left, .setting = NAN};
    }
    const size_t length = strlen(text);
    struct column *column = &table->columns[table->at++];
    column->width = larger(column->width, length);
    table->fields = reserve(table->fields, &table->capacity, table->used + length + 1, 1);
    memcpy(table->fields + table->used, text, length + 1);
    table->used += length + 1;
}

static void add_text(struct table *table, const char *name, const char *text, bool left) {
    if (text[strspn(text, "abcdefghijklmnopqrstuvwxyz_")] == '\0') {
        add_field(table, name, text, left);
        return;
    }
    double number = 0;
    const bool formula = table->csv && text[0] && strchr("=+-@\t\r", text[0]) && !text_to_number(text, &number);
    char *safe = text_format("%s%s", formula ? "'" : "", text);
    if (!table->csv)
        text_flatten(safe);
    char *quoted = table->csv && strpbrk(safe, ",\"\r\n") ? text_quote(safe, '"', "\"\"") : nullptr;
    add_field(table, name, quoted ? quoted : safe, left);
    free(quoted);
    free(safe);
}

void table_text(struct table *table, const char *name, const char *text) { add_text(table, name, text, true); }
void table_right(struct table *table, const char *name, const char *text) { add_text(table, name, text, false); }

void table_figure(struct table *table, const char *name, double value) {
    char text[32] = "";
    if (!isnan(value))
        snprintf(text, sizeof text, "%.*g", table->csv ? 17 : 4, value);
    add_field(table, name, text, false);
}

/* A huge logarithm leaves few digits for the mantissa. */
void table_logarithm(struct table *table, const char *name, double logarithm) {
    if (!isfinite(logarithm) || fabs(logarithm) < 700) {
        table_figure(table, name, exp(logarithm));
        return;
    }
    const double decades = logarithm / M_LN10, exponent = floor(decades);
    const int decimals = (int)fmin(table->csv ? 9 : 3, fmax(0, 13.5 - log10(fabs(decades))));
    char text[64];
    snprintf(text, sizeof text, "%.*fe%.0f", decimals, pow(10, decades - exponent), exponent);
    add_field(table, name, text, false);
}

void table_setting(struct table *table, const char *name, double value) {
    struct short_text number = {""};
    if (table->rows > 0 && table->columns[table->at].setting == value)
        number = table->columns[table->at].text;
    else if (!table->csv && !isnan(value) && value != floor(value))
        snprintf(number.text, sizeof number.text, "%.6g", value);
    else if (!isnan(value))
        number = text_number(value);
    add_field(table, name, number.text, false);
    table->columns[table->at - 1].setting = value;
    table->columns[table->at - 1].text = number;
}

/* Prints the header if `fields` is nullptr. Returns the next row's fields. */
static const char *print_row(const struct table *table, const char *fields) {
    size_t padding = 0;
    for (size_t j = 0; j < table->column_count; j++) {
        const struct column *column = &table->columns[j];
        const char *text = fields ? fields : column->name;
        const size_t length = strlen(text), room = larger(column->width, strlen(column->name)) - length;
        fields = fields ? fields + length + 1 : nullptr;
        if (table->csv) {
            if (j > 0)
                putchar(',');
            fputs(text, stdout);
        } else if (column->width > 0 && length == 0) {
            padding += room + 2;
        } else if (column->width > 0) {
            printf("%*s%s", (int)(padding + (column->left ? 0 : room)), "", text);
            padding = (column->left ? room : 0) + 2;
        }
    }
    putchar('\n');
    return fields;
}

static void print_waiting(struct table *table) {
    const bool first = table->waiting_rows == table->rows;
    if (table->waiting_rows > 0 && !first && !table->csv)
        putchar('\n');
    if (table->waiting_rows > 0 && (first || !table->csv))
        print_row(table, nullptr);
    for (const char *fields = table->fields; table->waiting_rows > 0; table->waiting_rows--)
        fields = print_row(table, fields);
    table->used = 0;
}

void table_end_row(struct table *table) {
    table->at = 0;
    table->rows++;
    table->waiting_rows++;
    if (table->csv || table->waiting_rows == PAGE_ROWS)
        print_waiting(table);
}

void table_finish(struct table *table) {
    print_waiting(table);
    free(table->fields);
    free(table->columns);
    free(table);
}
