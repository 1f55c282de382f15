#include "base/error.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

[[gnu::format(printf, 2, 0)]] static void append(struct error *error, const char *format, va_list arguments) {
    const size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

void error_append(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void error_set(struct error *error, struct place place, const char *format, ...) {
    error->message[0] = '\0';
    if (place.file && place.line)
        error_append(error, "%s:%zu: ", place.file, place.line);
    else if (place.file)
        error_append(error, "%s: ", place.file);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void die(const char *format, ...) {
    struct error error = {""};
    va_list arguments;
    va_start(arguments, format);
    append(&error, format, arguments);
    va_end(arguments);
    fprintf(stderr, "tempered: %s\n", error.message);

    int started = 0;
    MPI_Initialized(&started);
    if (started)
        MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
    _Exit(STATUS_FAILED);
}
