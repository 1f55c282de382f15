#include "data/csv_rows.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

struct splitter {
    char delimiter;
    bool (*take)(void *, const struct csv_row *);
    void *context;
    bool stopped;
    size_t line;
    struct csv_row row;
    size_t field_capacity;
    char *bytes; /* the row's fields, each ended by a NUL */
    size_t used, byte_capacity;
};

static void end_field(void *field, size_t length, void *context) {
    struct splitter *splitter = context;
    const char *start = field;
    for (; length > 0 && *start == ' '; length--)
        start++;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    if (length == 0 && splitter->delimiter == ' ')
        return;
    splitter->bytes = reserve(splitter->bytes, &splitter->byte_capacity, splitter->used + length + 1, 1);
    if (length > 0) {
        memcpy(splitter->bytes + splitter->used, start, length);
        splitter->row.count = splitter->row.width + 1;
    }
    splitter->used += length;
    splitter->bytes[splitter->used++] = '\0';
    splitter->row.width++;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    struct splitter *splitter = context;
    struct csv_row *row = &splitter->row;
    row->fields = reserve(row->fields, &splitter->field_capacity, row->width, sizeof *row->fields);
    for (size_t j = 0, at = 0; j < row->width; at += strlen(row->fields[j++]) + 1)
        row->fields[j] = splitter->bytes + at;
    if (row->count > 0 && !splitter->stopped)
        splitter->stopped = !splitter->take(splitter->context, row);
    row->count = row->width = splitter->used = 0;
    row->line = splitter->line + 1;
}

size_t csv_each_row(const char *text, size_t size, char delimiter, bool (*take)(void *, const struct csv_row *),
                    void *context) {
    struct splitter splitter = {.delimiter = delimiter, .take = take, .context = context, .row.line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, (size_t)1 << 20);
    /* libcsv does not count lines, so it is fed one at a time. */
    for (size_t at = 0; at < size && !splitter.stopped;) {
        size_t length = strcspn(text + at, "\r\n");
        length += text[at + length] == '\r' && text[at + length + 1] == '\n' ? 2 : 1;
        length = smaller(length, size - at);
        splitter.line++;
        if (csv_parse(&parser, text + at, length, end_field, end_row, &splitter) != length)
            die("out of memory while reading a table");
        at += length;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const bool closed = splitter.stopped || csv_fini(&parser, end_field, end_row, &splitter) == 0;
    csv_free(&parser);
    free(splitter.row.fields);
    free(splitter.bytes);
    return closed ? 0 : splitter.row.line;
}
