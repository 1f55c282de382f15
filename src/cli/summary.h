/* A run's last words. Each returns the exit status. */
#ifndef TEMPERED_CLI_SUMMARY_H
#define TEMPERED_CLI_SUMMARY_H

#include "store/resume.h"
#include "sweep/sweep.h"

/** For a sweep that did all its tasks in so many seconds. Checks that they are in the file. */
int summarise_done(const struct output *output, const char *path, struct errand errand, const struct plan *plan,
                   double seconds);

/** For one that did not. `limit` is its time limit, or 0. Does not read the file. */
int summarise_stopped(const char *path, const struct ending *ending, double limit);

#endif
