/* Label noise. A level is a standard deviation in regression, where `classes` is 0, and otherwise a flip rate. */
#ifndef TEMPERED_DATA_NOISE_H
#define TEMPERED_DATA_NOISE_H

#include "data/data.h"

/** The flip rate at which a label says nothing, which is also the error of a guess. */
static inline double noise_chance(size_t classes) { return 1 - 1 / (double)classes; }

/** The variance of a noisy label, summed over its outputs: the Bayes risk. */
static inline double noise_variance(size_t classes, double level) {
    if (classes == 0)
        return level * level;
    return classes == 2 ? 4 * level * (1 - level) : level * (2 - level / noise_chance(classes));
}

/** The factor by which the expected noisy label is nearer than the clean one to the middle of all classes. */
static inline double noise_shrinkage(size_t classes, double level) {
    return classes ? 1 - level / noise_chance(classes) : 1;
}

/** A training point's standard normal noise in each draw. */
void noise_normal(const struct data *data, size_t d, size_t trial, size_t index, size_t draws, double *out);

/** In each draw, the flip rate above which a training point's class changes, and what it changes to. */
void noise_flips(const struct data *data, size_t d, size_t trial, size_t index, size_t own_class, size_t draws,
                 double *thresholds, double *others);

#endif
