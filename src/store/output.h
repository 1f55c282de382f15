/* Writing a file so that nothing is lost: one writer at a time, and a new file only by rename. */
#ifndef TEMPERED_STORE_OUTPUT_H
#define TEMPERED_STORE_OUTPUT_H

#include "base/error.h"

struct output {
    char *path;      /**< with symbolic links resolved */
    char *temporary; /**< where to build a new file */
    char *lock_path;
    int lock;
};

/** Takes the lock PATH.lock, which ends with the process. nullptr if it is taken or the path cannot be written. */
struct output *output_claim(const char *path, struct error *error);

/** Removes the lock and any temporary file. Accepts nullptr. */
void output_release(struct output *output);

/** Whether there is a file with anything in it. */
bool output_exists(const struct output *output);

/** Whether `path` names that file. */
bool output_is(const struct output *output, const char *path);

bool output_has_room(const struct output *output, double bytes, struct error *error);

/** Syncs the temporary file and renames it. */
bool output_publish(const struct output *output, struct error *error);

/** Explains from errno why a write failed. Returns false. */
bool output_failed(const struct output *output, struct error *error);

#endif
