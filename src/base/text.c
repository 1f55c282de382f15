#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

struct short_text text_number(double value) {
    struct short_text out;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (strtod(out.text, nullptr) == value)
            break;
    }
    return out;
}

struct short_text text_bytes(double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.3g %s", bytes, units[unit]);
    return out;
}

struct short_text text_duration(double seconds) {
    static const struct {
        double seconds;
        const char *name;
    } units[] = {{1, "s"}, {60, "min"}, {3600, "h"}, {86400, "days"}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && seconds >= 2 * units[unit + 1].seconds)
        unit++;
    const double amount = seconds / units[unit].seconds;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", (amount < 10) + (amount < 1), amount, units[unit].name);
    return out;
}

bool text_to_number(const char *text, double *value) {
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end = nullptr;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

char *text_format(const char *format, ...) {
    char *text = nullptr;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        die("out of memory");
    return text;
}

char *text_copy(const char *text) { return text_format("%s", text); }

char *text_quote(const char *text, char quote, const char *inner) {
    char *quoted = allocate(strlen(text) * strlen(inner) + 3, 1), *end = quoted;
    *end++ = quote;
    for (; *text; text++)
        if (*text == quote)
            end = stpcpy(end, inner);
        else
            *end++ = *text;
    *end = quote;
    return quoted;
}

void text_flatten(char *text) {
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            *text = ' ';
}

static constexpr int NAME_COMPARED = 64;
static constexpr int NAMES_LISTED = 16;

size_t text_distance(const char *a, const char *b) {
    const size_t a_length = strnlen(a, NAME_COMPARED), b_length = strnlen(b, NAME_COMPARED);
    size_t row[NAME_COMPARED + 1];
    for (size_t j = 0; j <= NAME_COMPARED; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

bool text_is_near(const char *typed, const char *name) { return text_distance(typed, name) <= (strlen(typed) + 1) / 2; }

void text_suggest(struct error *error, const char *name, const char *const *valid, size_t count) {
    size_t nearest = 0, least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const size_t distance = text_distance(name, valid[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    if (count > 0 && text_is_near(name, valid[nearest])) {
        error_append(error, "; did you mean '%s'?", valid[nearest]);
        return;
    }
    for (size_t i = 0; i < smaller(count, NAMES_LISTED); i++)
        error_append(error, "%s%s", i ? ", " : "; choose from ", valid[i]);
    if (count > NAMES_LISTED)
        error_append(error, ", ...");
}

bool text_read_file(const char *path, size_t limit, char **bytes, size_t *size, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, in_file(path), "cannot read: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, in_file(path), "not a regular file");
    *size = (size_t)status.st_size;
    if (*size > limit)
        return fail(error, in_file(path), "larger than the limit of %s", text_bytes((double)limit).text);
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, in_file(path), "cannot read: %s", strerror(errno));
    *bytes = allocate(*size + 1, 1);
    const bool whole = fread(*bytes, 1, *size, file) == *size;
    fclose(file);
    if (whole)
        return true;
    free(*bytes);
    *bytes = nullptr;
    return fail(error, in_file(path), "could not be read to its end");
}
