/* Allocation that never returns nullptr: it ends the run instead. Release everything with free(). */
#ifndef TEMPERED_BASE_MEMORY_H
#define TEMPERED_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/** Zeroed. */
[[nodiscard, gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

/** Not zeroed, and aligned for any vector. `label` names the array if memory runs out. */
[[nodiscard, gnu::returns_nonnull]] void *allocate_aligned(size_t count, size_t size, const char *label);

static inline double *allocate_doubles(size_t count, const char *label) {
    return allocate_aligned(count, sizeof(double), label);
}

/** For a large array that will be written whole, this saves most page faults. */
void prefer_huge_pages(void *array, size_t bytes);

/** allocate_aligned for such an array. */
static inline void *allocate_whole(size_t count, size_t size, const char *label) {
    void *array = allocate_aligned(count, size, label);
    prefer_huge_pages(array, count * size);
    return array;
}

/** Returns `array`, moved if need be, with room for `count` items; updates `capacity`. */
[[nodiscard, gnu::returns_nonnull]] void *reserve(void *array, size_t *capacity, size_t count, size_t size);

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

/** Items first, first + 1, ... */
struct interval {
    size_t first, count;
};

/** -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
