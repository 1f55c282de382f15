/* Rows that are equal to the bit. */
#ifndef TEMPERED_BASE_TWINS_H
#define TEMPERED_BASE_TWINS_H

#include <stddef.h>

/** For each of `count` rows, `stride` bytes apart, the first row that starts with the same `bytes`. The caller frees
 *  the list. */
size_t *twins_find(const void *rows, size_t count, size_t stride, size_t bytes);

#endif
