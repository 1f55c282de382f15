#include "base/gaps.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

size_t gaps_within(const float *gaps, size_t count, float limit) {
    uint32_t within = 0;
#pragma omp simd reduction(+ : within)
    for (size_t i = 0; i < count; i++)
        within += gaps[i] <= limit;
    return within;
}

/* The bits of numbers that are not negative are in the same order. */
static int32_t bits_of(float gap) {
    int32_t bits = 0;
    memcpy(&bits, &gap, sizeof bits);
    return bits;
}

static float gap_of(int32_t bits) {
    float gap = 0;
    memcpy(&gap, &bits, sizeof gap);
    return gap;
}

/* Bisection has none of a selection's wrong guesses of branches, and is several times as quick. Most gaps are near the
 * largest. */
float gaps_limit(const float *gaps, size_t count, size_t k, size_t spare) {
    float least = INFINITY, most = 0;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (size_t i = 0; i < count; i++) {
        least = gaps[i] < least ? gaps[i] : least;
        most = gaps[i] > most ? gaps[i] : most;
    }
    int32_t low = bits_of(least), high = bits_of(most);
    for (size_t within = count; low < high && within > k + spare;) {
        const int32_t middle = high - 1 - (high - 1 - low) / (within == count ? 6 : 3);
        const size_t found = gaps_within(gaps, count, gap_of(middle));
        within = found < k ? within : found;
        low = found < k ? middle + 1 : low;
        high = found < k ? high : middle;
    }
    return gap_of(high);
}
