/* Counter-based random numbers: a value depends on its stream, row and position, and on nothing else.
 * Results files are resumed across releases, so these functions must keep their values. */
#ifndef TEMPERED_BASE_RANDOM_H
#define TEMPERED_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

enum purpose {
    PURPOSE_TRAIN = 1,
    PURPOSE_TEST = 2,
    PURPOSE_NOISE = 3,
    PURPOSE_LENGTH = 4,
    PURPOSE_RESAMPLE = 5,
    PURPOSE_SOLVER = 6,
    PURPOSE_INIT = 7,
    PURPOSE_FLIP = 8,
    PURPOSE_OTHER_CLASS = 9,
    PURPOSE_OFF_TRAIN = 10,
    PURPOSE_OFF_TEST = 11,
    PURPOSE_ROTATION = 12
};

struct stream {
    uint64_t seed;
    enum purpose purpose;
    uint64_t d;
    uint64_t trial;
};

/** The first `count` values of a row: uniform on (0, 1), or standard normal. */
void random_uniform(struct stream stream, size_t row, size_t count, double *out);
void random_normal(struct stream stream, size_t row, size_t count, double *out);

/** Other normal values, of 24 bits, several times faster on long rows. */
void random_normal_quickly(struct stream stream, size_t row, size_t count, double *out);

/** A row's chi-squared value, for a whole number of degrees of freedom from 1. */
double random_chi_square(struct stream stream, size_t row, double freedom);

/** Moves a uniform sample of `count` of the `size` items to the front. A smaller count gives a prefix. */
void random_choose(struct stream stream, size_t *items, size_t size, size_t count);

#endif
