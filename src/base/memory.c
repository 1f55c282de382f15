#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/text.h"

static constexpr int CACHE_LINE = 64;
static constexpr int HUGE_PAGE = 1 << 21;

static void *checked(void *memory, size_t count, size_t size, const char *label) {
    if (!memory)
        die("out of memory: could not get %s for %s", text_bytes((double)count * (double)size).text, label);
    return memory;
}

void *allocate(size_t count, size_t size) {
    return checked(calloc(larger(count, 1), size), count, size, "working space");
}

void *allocate_aligned(size_t count, size_t size, const char *label) {
    void *memory = nullptr;
    if (count < SIZE_MAX / 2 / size)
        memory = aligned_alloc(CACHE_LINE, round_up(larger(count, 1) * size, CACHE_LINE));
    return checked(memory, count, size, label);
}

void prefer_huge_pages(void *array, size_t bytes) {
    const size_t skipped = -(uintptr_t)array % HUGE_PAGE;
    if (bytes > 2 * (size_t)HUGE_PAGE)
        madvise((char *)array + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *reserve(void *array, size_t *capacity, size_t count, size_t size) {
    if (array && count <= *capacity)
        return array;
    *capacity = larger(count + count / 2, 4);
    return checked(reallocarray(array, *capacity, size), *capacity, size, "a list");
}
