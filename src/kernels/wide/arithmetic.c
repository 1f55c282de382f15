#include "kernels/wide/arithmetic.h"

#include <math.h>
#include <string.h>

#include "kernels/gram.h"

extern const struct arithmetic arithmetic_multi, arithmetic_multi_short;

int arithmetic_multi_bits;

struct block block_new(size_t size, size_t rows, size_t columns) {
    char *values = allocate_aligned(rows * columns, size, "a matrix");
    prefer_huge_pages(values, rows * columns * size);
    return (struct block){values, size, rows, columns, rows, false};
}

struct block block_zero(struct block to) {
    for (size_t j = 0; j < to.columns; j++)
        memset(block_at(to, 0, j), 0, to.rows * to.size);
    return to;
}

struct block block_copy(struct block to, struct block from) {
    for (size_t j = 0; j < to.columns; j++)
        memcpy(block_at(to, 0, j), block_at(from, 0, j), to.rows * to.size);
    return to;
}

const struct arithmetic *arithmetic_of(int bits) {
    if (bits < BITS_MULTI)
        return bits == BITS_DOUBLE ? vector_code()->arithmetic : vector_code()->pair_arithmetic;
    if (bits == BITS_MULTI)
        return &arithmetic_multi_short;
    arithmetic_multi_bits = bits;
    return &arithmetic_multi;
}

double arithmetic_flop_rate(int bits) {
    return gram_flop_rate() / (bits == BITS_DOUBLE ? 1.2 : bits == BITS_PAIR ? 5.5 : 500 * pow(bits / 256.0, 1.6));
}

double arithmetic_slowness(int bits) {
    return bits == BITS_DOUBLE ? 2
           : bits == BITS_PAIR ? 25
                               : 800 * (double)vector_code()->lanes * pow(bits / 256.0, 1.3);
}
