#include "data/csv_rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct splitter {
    const char *at, *end;
    char delimiter;
    size_t line;
    struct csv_row row;
    size_t field_capacity;
    char *bytes; /* the row's fields, each ended by a NUL */
    size_t used, byte_capacity;
};

static bool is_blank(const struct splitter *splitter, char c) {
    return (c == ' ' || c == '\t') && c != splitter->delimiter;
}

static const char *skip_blanks(const struct splitter *splitter, const char *at) {
    while (at < splitter->end && is_blank(splitter, *at))
        at++;
    return at;
}

static bool ends_field(const struct splitter *splitter, const char *at) {
    return at == splitter->end || *at == splitter->delimiter || *at == '\n' || *at == '\r';
}

static bool ends_line(const struct splitter *splitter, const char *at) {
    return *at == '\n' || (*at == '\r' && (at + 1 == splitter->end || at[1] != '\n'));
}

static void append(struct splitter *splitter, const char *text, size_t length) {
    splitter->bytes = reserve(splitter->bytes, &splitter->byte_capacity, splitter->used + length + 1, 1);
    memcpy(splitter->bytes + splitter->used, text, length);
    splitter->used += length;
}

static void read_plain(struct splitter *splitter) {
    const char *start = splitter->at, *end = start;
    while (!ends_field(splitter, end))
        end++;
    splitter->at = end;
    while (end > start && is_blank(splitter, end[-1]))
        end--;
    append(splitter, start, (size_t)(end - start));
}

/* A quote that is neither doubled nor last stands for itself. Returns whether the field is closed. */
static bool read_quoted(struct splitter *splitter) {
    for (const char *at = splitter->at + 1; at < splitter->end; at++) {
        splitter->at = *at == '"' ? skip_blanks(splitter, at + 1) : splitter->at;
        if (*at == '"' && ends_field(splitter, splitter->at))
            return true;
        append(splitter, at, 1);
        splitter->line += ends_line(splitter, at);
        at += *at == '"' && at[1] == '"';
    }
    return false;
}

static bool read_field(struct splitter *splitter) {
    const size_t start = splitter->used;
    append(splitter, "", 0);
    splitter->at = skip_blanks(splitter, splitter->at);
    if (splitter->at == splitter->end || *splitter->at != '"')
        read_plain(splitter);
    else if (!read_quoted(splitter))
        return false;
    while (splitter->used > start && splitter->bytes[splitter->used - 1] == ' ')
        splitter->used--;
    const bool empty = splitter->used == start;
    if (empty && splitter->delimiter == ' ')
        return true;
    splitter->bytes[splitter->used++] = '\0';
    splitter->row.width++;
    splitter->row.count = empty ? splitter->row.count : splitter->row.width;
    return true;
}

static bool read_row(struct splitter *splitter) {
    struct csv_row *row = &splitter->row;
    row->count = row->width = splitter->used = 0;
    row->line = splitter->line;
    for (bool more = true; more; splitter->at += splitter->at < splitter->end) {
        if (!read_field(splitter))
            return false;
        more = splitter->at < splitter->end && *splitter->at == splitter->delimiter;
        splitter->line += splitter->at < splitter->end && ends_line(splitter, splitter->at);
    }
    row->fields = reserve(row->fields, &splitter->field_capacity, row->width, sizeof *row->fields);
    char *field = splitter->bytes;
    for (size_t j = 0; j < row->width; j++, field += strlen(field) + 1)
        row->fields[j] = field + strspn(field, " ");
    return true;
}

size_t csv_each_row(const char *text, size_t size, char delimiter, bool (*take)(void *, const struct csv_row *),
                    void *context) {
    struct splitter splitter = {text, text + size, delimiter, .line = 1};
    bool closed = true;
    for (bool more = true; more && splitter.at < splitter.end;) {
        closed = read_row(&splitter);
        more = closed && (splitter.row.count == 0 || take(context, &splitter.row));
    }
    free(splitter.row.fields);
    free(splitter.bytes);
    return closed ? 0 : splitter.row.line;
}
