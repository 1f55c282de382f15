/* The states of unfinished solves: files in the folder OUT.h5.state, each written by rename. */
#ifndef TEMPERED_STORE_STATES_H
#define TEMPERED_STORE_STATES_H

#include <stddef.h>
#include <stdint.h>

struct states;

/** For the results file at `path`. */
struct states *states_new(const char *path);
void states_free(struct states *states);

/** A failed write ends the run. */
void states_save(struct states *states, const char *model, uint64_t key, const double *state, size_t count);

/** nullptr unless there is a whole state. The caller frees it. */
double *states_load(struct states *states, const char *model, uint64_t key, size_t *count);

/** Whether any were saved or loaded since they were last dropped. */
bool states_are_held(const struct states *states);

/** Removes those. */
void states_drop(struct states *states);

/** Removes the folder, once nothing is left to resume. */
void states_remove_all(const char *path);

#endif
