/* Matrices of numbers in double, double-double or multiple precision, behind one interface. */
#ifndef TEMPERED_KERNELS_WIDE_ARITHMETIC_H
#define TEMPERED_KERNELS_WIDE_ARITHMETIC_H

#include "base/algebra.h"
#include "kernels/kernel.h"

/** A precision is named by its bits, less any that its products lose. Multiple ones are powers of 2. */
static constexpr int BITS_DOUBLE = 53;
static constexpr int BITS_PAIR = 100;
static constexpr int BITS_MULTI = 256;
static constexpr int BITS_MAX = 4096;

/** The bytes of a number. All of them 0 are the number 0. */
static inline size_t arithmetic_size(int bits) {
    return bits == BITS_DOUBLE ? 8 : bits == BITS_PAIR ? 16 : 8 + (size_t)bits / 8;
}

/** Numbers of `size` bytes, in columns that are `stride` numbers apart; or in such rows, if it is flipped. */
struct block {
    char *values;
    size_t size, rows, columns, stride;
    bool flipped;
};

/** Its numbers are not set. Free its `values`. */
struct block block_new(size_t size, size_t rows, size_t columns);

/** These two return `to`, which is not flipped. */
struct block block_zero(struct block to);
struct block block_copy(struct block to, struct block from);

static inline void *block_at(struct block a, size_t row, size_t column) {
    return a.values + (a.flipped ? column + row * a.stride : row + column * a.stride) * a.size;
}

static inline struct block block_part(struct block a, size_t row, size_t column, size_t rows, size_t columns) {
    return (struct block){block_at(a, row, column), a.size, rows, columns, a.stride, a.flipped};
}

static inline struct block block_rows(struct block a, size_t first, size_t count) {
    return block_part(a, first, 0, count, a.columns);
}

static inline struct block block_columns(struct block a, size_t first, size_t count) {
    return block_part(a, 0, first, a.rows, count);
}

static inline struct block block_flipped(struct block a) {
    return (struct block){a.values, a.size, a.columns, a.rows, a.stride, !a.flipped};
}

/** Of a square block, as one row. */
static inline struct block block_diagonal(struct block a) {
    return (struct block){a.values, a.size, 1, a.columns, a.stride + 1, false};
}

/** A polynomial from two earlier ones: scale (x parent - back grandparent), with x one of the coordinates. */
struct recurrence {
    uint32_t coordinate, parent, grandparent;
    double scale, back;
};

enum activation_code { ACTIVATION_RELU, ACTIVATION_ERF, ACTIVATION_FOURIER };

/** A block that is written is never flipped. Points are the rows of a block. */
struct arithmetic {
    void (*widen)(struct block to, struct operand from);
    /** Rounds 2^exponent times each number to a double. */
    void (*narrow)(double *to, size_t stride, struct block from, int exponent);
    /** to += factor from; a `from` of one column serves every column. */
    void (*add)(struct block to, double factor, struct block from);
    /** Multiplies each row by the number in that row of `factors`. */
    void (*scale)(struct block a, struct block factors);
    /** Adds to each row of `sums` the squared length of that of a, with column j times scales[j] unless they are
     * nullptr.
     */
    void (*add_squares)(struct block sums, struct block a, const double *scales);

    /** out += sign a b. Its error is relative to the lengths of a's row and b's column. */
    void (*multiply)(struct block out, double sign, struct block a, struct block b);
    /** At least the lower triangle of out += sign a a'. */
    void (*add_square)(struct block out, double sign, struct block a);
    /** Replaces the lower triangle by its Cholesky factor, and returns the order up to which there is one. */
    size_t (*factor)(struct block a);
    /** Replaces b by b inv(triangle), where that is a lower one or a flipped lower one. */
    void (*divide)(struct block b, struct block triangle);

    /** Scales points to length 1, and sets `lengths` to what they were. A point of length 0 gets a last coordinate
     * of 1. */
    void (*normalise)(struct block points, struct block lengths);
    /** out[i, j] = k(rows[i], columns[j]). For GEOMETRY_ANGLE a point is its lifted direction, and then its length. */
    void (*kernel)(const struct kernel *kernel, struct block out, struct block rows, struct block columns);
    /** Column 0 is 1, and column j comes from steps[j]. With `radial`, each `back` is multiplied by the squared length
     *  of the point's coordinates up to the step's. */
    void (*polynomials)(struct block out, struct block points, const struct recurrence *steps, bool radial);
    /** Replaces each z by gain phi(z). */
    void (*activate)(struct block a, enum activation_code activation, double gain);
};

/** One above BITS_MULTI lasts until the next such is asked for, and is noted in the variable. */
const struct arithmetic *arithmetic_of(int bits);
extern int arithmetic_multi_bits;

/** Estimates for one core: the operations a second of `multiply`, and how many times longer than in double precision a
 *  kernel value or an activation takes. */
double arithmetic_flop_rate(int bits);
double arithmetic_slowness(int bits);

#endif
