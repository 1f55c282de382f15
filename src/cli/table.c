#include "cli/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct column {
    const char *name;
    bool left;
    size_t width; /* of its widest field */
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
        table->columns[table->column_count++] = (struct column){name, left, 0};
    }
    const size_t length = strlen(text);
    struct column *column = &table->columns[table->at++];
    column->width = larger(column->width, length);
    table->fields = reserve(table->fields, &table->capacity, table->used + length + 1, 1);
    memcpy(table->fields + table->used, text, length + 1);
    table->used += length + 1;
}

void table_text(struct table *table, const char *name, const char *text) { add_field(table, name, text, true); }
void table_right(struct table *table, const char *name, const char *text) { add_field(table, name, text, false); }

void table_figure(struct table *table, const char *name, double value) {
    char text[32] = "";
    if (!isnan(value))
        snprintf(text, sizeof text, "%.*g", table->csv ? 17 : 4, value);
    table_right(table, name, text);
}

void table_setting(struct table *table, const char *name, double value) {
    struct short_text number = isnan(value) ? (struct short_text){""} : text_number(value);
    if (!table->csv && !isnan(value) && value != floor(value))
        snprintf(number.text, sizeof number.text, "%.6g", value);
    table_right(table, name, number.text);
}

/* Prints the header if `fields` is NULL. Returns the next row's fields. */
static const char *print_row(const struct table *table, const char *fields) {
    size_t padding = 0;
    for (size_t j = 0; j < table->column_count; j++) {
        const struct column *column = &table->columns[j];
        const char *text = fields ? fields : column->name;
        const size_t length = strlen(text), room = larger(column->width, strlen(column->name)) - length;
        fields = fields ? fields + length + 1 : NULL;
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
    if (table->waiting_rows > 0 && table->waiting_rows == table->rows)
        print_row(table, NULL);
    for (const char *fields = table->fields; table->waiting_rows > 0; table->waiting_rows--)
        fields = print_row(table, fields);
    table->used = 0;
}

void table_end_row(struct table *table) {
    table->at = 0;
    table->rows++;
    table->waiting_rows++;
    if (table->csv)
        print_waiting(table);
}

void table_finish(struct table *table) {
    print_waiting(table);
    free(table->fields);
    free(table->columns);
    free(table);
}
