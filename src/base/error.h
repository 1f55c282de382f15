/* Bad input is reported through `struct error`; trouble that no caller can mend ends the process. */
#ifndef TEMPERED_BASE_ERROR_H
#define TEMPERED_BASE_ERROR_H

#include <stddef.h>

#define PRINTF_LIKE(at) [[gnu::format(printf, (at), (at) + 1)]]

enum exit_status { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_BAD_INPUT = 2, STATUS_STOPPED = 75 };

/** Where the user wrote something. `file` is borrowed and may be nullptr; line 0 means the whole file. */
struct place {
    const char *file;
    size_t line;
};

struct error {
    char message[8192];
};

/** Writes "file:line: cause". */
PRINTF_LIKE(3) void error_set(struct error *error, struct place place, const char *format, ...);

/** Continues a message that is already set. */
PRINTF_LIKE(2) void error_append(struct error *error, const char *format, ...);

/** `return fail(error, place, ...)`: a macro, so that the compiler sees the false. */
#define fail(...) (error_set(__VA_ARGS__), false)

static inline struct place in_file(const char *file) { return (struct place){file, 0}; }

/** Prints the message and ends every rank with STATUS_FAILED. */
[[noreturn]] PRINTF_LIKE(1) void die(const char *format, ...);

#endif
