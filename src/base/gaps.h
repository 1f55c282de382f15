/* Choosing the least of some squared distances. */
#ifndef TEMPERED_BASE_GAPS_H
#define TEMPERED_BASE_GAPS_H

#include <stddef.h>

/** How many are at most `limit`. */
size_t gaps_within(const float *gaps, size_t count, float limit);

/** A limit that holds from k to k + spare of them; or if they tie, the least that holds k. None may be negative. */
float gaps_limit(const float *gaps, size_t count, size_t k, size_t spare);

#endif
