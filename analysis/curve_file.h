/* Learning curves from another program: a table with the columns n and excess, and optionally model, d, noise, ridge,
 * trial, variance_noise and train_mse. */
#ifndef TEMPERED_ANALYSIS_CURVE_FILE_H
#define TEMPERED_ANALYSIS_CURVE_FILE_H

#include "analysis/curve.h"
#include "base/error.h"

/** The most rows, and the most that one curve's n and trials may multiply to. */
enum { CURVE_VALUES_MAX = 10000000 };

/** Each is as the file has it, and empty if it has no such column. */
struct curve_name {
    const char *model, *d, *noise, *ridge;
};

/** Visits the curves in the order of their first rows, but only if all of the file is sound. */
bool each_curve_in_file(const char *path, void (*visit)(void *, const struct curve_name *, const struct curve *),
                        void *context, struct error *error);

#endif
