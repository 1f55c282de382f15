#include "base/twins.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"

size_t *twins_find(const void *rows, size_t count, size_t stride, size_t bytes) {
    const size_t slots = 2 * count;
    size_t *firsts = allocate(count, sizeof *firsts), *table = allocate(slots, sizeof *table); /* of rows + 1 */
    for (size_t i = 0; i < count; i++) {
        const char *row = (const char *)rows + i * stride;
        size_t slot = XXH3_64bits(row, bytes) % slots;
        while (table[slot] && memcmp((const char *)rows + (table[slot] - 1) * stride, row, bytes) != 0)
            slot = (slot + 1) % slots;
        table[slot] = table[slot] ? table[slot] : i + 1;
        firsts[i] = table[slot] - 1;
    }
    free(table);
    return firsts;
}
