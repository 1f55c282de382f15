/* Numbers and names to and from text. */
#ifndef TEMPERED_BASE_TEXT_H
#define TEMPERED_BASE_TEXT_H

#include <stddef.h>

#include "base/error.h"

/** Returned by value, so that it can stand in an argument list. */
struct short_text {
    char text[40];
};

/** The fewest digits that read back as the same double. */
struct short_text text_number(double value);
struct short_text text_bytes(double bytes);
struct short_text text_duration(double seconds);

/** Reads all of `text` as a finite decimal number. */
bool text_to_number(const char *text, double *value);

/** The caller frees the result. */
PRINTF_LIKE(1) [[nodiscard, gnu::returns_nonnull]] char *text_format(const char *format, ...);
[[nodiscard, gnu::returns_nonnull]] char *text_copy(const char *text);

/** The text between two `quote` marks, with `inner` for each mark inside it. The caller frees the result. */
[[nodiscard, gnu::returns_nonnull]] char *text_quote(const char *text, char quote, const char *inner);

/** Replaces line breaks and other control characters by spaces. */
void text_flatten(char *text);

/** Levenshtein's distance, ignoring case. */
size_t text_distance(const char *a, const char *b);

/** Whether `typed` looks like a slip for `name`. */
bool text_is_near(const char *typed, const char *name);

/** Appends to `error` the valid name nearest to `name`, or all of them if none is near. */
void text_suggest(struct error *error, const char *name, const char *const *valid, size_t count);

/** Reads a regular file of at most `limit` bytes and ends it with a NUL. The caller frees `*bytes`. */
bool text_read_file(const char *path, size_t limit, char **bytes, size_t *size, struct error *error);

#endif
