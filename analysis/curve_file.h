/* Learning curves from another program: a table with the columns n and excess, optionally trial, variance_noise and
 * train_mse, and any that tell curves apart. */
#ifndef TEMPERED_ANALYSIS_CURVE_FILE_H
#define TEMPERED_ANALYSIS_CURVE_FILE_H

#include "analysis/curve.h"
#include "base/error.h"

/** The most rows, which is also the most that one curve's n and trials may multiply to, and the most n of a curve. */
static constexpr int CURVE_VALUES_MAX = 10000000;
static constexpr int CURVE_POINTS_MAX = 100000;
static constexpr int CURVE_KEYS_MAX = 24;

/** The first four are always model, d, noise and ridge. A text is as the file has it, and empty if it has none. */
struct curve_name {
    size_t count;
    const char *columns[CURVE_KEYS_MAX], *texts[CURVE_KEYS_MAX];
};

/** `by` lists the columns that tell curves apart, with commas. nullptr stands for model, d, noise, ridge, method,
 * kernel and the kernels' parameters. Visits the curves in the order of their first rows, but only if all of the file
 * is sound. The names of the columns point into `by`, which is changed. */
bool each_curve_in_file(const char *path, char *by,
                        void (*visit)(void *, const struct curve_name *, const struct curve *), void *context,
                        struct error *error);

#endif
