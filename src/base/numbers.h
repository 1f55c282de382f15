/* Arrays of floats or of doubles, as `size` says. */
#ifndef TEMPERED_BASE_NUMBERS_H
#define TEMPERED_BASE_NUMBERS_H

#include <string.h>

static inline void numbers_from_doubles(void *to, const double *from, size_t count, size_t size) {
    if (size == sizeof(double)) {
        memcpy(to, from, count * size);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        ((float *)to)[i] = (float)from[i];
}

static inline void numbers_to_doubles(double *to, const void *from, size_t count, size_t size) {
    if (size == sizeof(double)) {
        memcpy(to, from, count * size);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = ((const float *)from)[i];
}

#endif
