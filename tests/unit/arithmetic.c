/* Each precision's functions, products and triangles against the highest, at sizes that nothing divides. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "kernels/wide/arithmetic.h"

/* A number of any of these precisions is the sum of so many doubles. */
static constexpr int PARTS = 6;
static constexpr int REFERENCE = 512;
static constexpr int ROWS = 101;
static constexpr int DEPTH = 610;
static constexpr int COLUMNS = 7;
static constexpr int ORDER = 37;

static const int precisions[] = {BITS_DOUBLE, BITS_PAIR, BITS_MULTI};

static struct block normal_block(int bits, size_t rows, size_t columns, double scale) {
    double *values = allocate(rows * columns, sizeof *values);
    random_normal((struct stream){.seed = 3, .purpose = PURPOSE_TRAIN}, rows, rows * columns, values);
    for (size_t at = 0; at < rows * columns; at++)
        values[at] *= scale;
    const struct block block = block_new(arithmetic_size(bits), rows, columns);
    arithmetic_of(bits)->widen(block, plain(values, rows));
    free(values);
    return block;
}

/* Consumes the block, a double at a time. */
static void take_from(struct block reference, struct block block, int bits) {
    double *values = allocate(block.rows * block.columns, sizeof *values);
    const struct block same = block_new(block.size, block.rows, block.columns),
                       wide = block_new(reference.size, block.rows, block.columns);
    for (size_t part = 0; part < PARTS; part++) {
        arithmetic_of(bits)->narrow(values, block.rows, block, 0);
        arithmetic_of(bits)->widen(same, plain(values, block.rows));
        arithmetic_of(bits)->add(block, -1, same);
        arithmetic_of(REFERENCE)->widen(wide, plain(values, block.rows));
        arithmetic_of(REFERENCE)->add(reference, -1, wide);
    }
    free(wide.values);
    free(same.values);
    free(block.values);
    free(values);
}

/* The error is within so many of the precision's units, and not 0 throughout. */
static void check(struct block (*work)(int bits, size_t which), size_t which, double units) {
    for (size_t p = 0; p < COUNT_OF(precisions); p++) {
        const struct block error = work(REFERENCE, which);
        take_from(error, work(precisions[p], which), precisions[p]);
        double *values = allocate(error.rows * error.columns, sizeof *values), most = 0;
        arithmetic_of(REFERENCE)->narrow(values, error.rows, error, precisions[p]);
        for (size_t at = 0; at < error.rows * error.columns; at++) {
            assert_near(values[at], 0, units);
            most = fmax(most, fabs(values[at]));
        }
        assert_true(most > 0);
        free(values);
        free(error.values);
    }
}

static struct block activations(int bits, size_t which) {
    const struct block block = normal_block(bits, ROWS, COLUMNS, 3);
    arithmetic_of(bits)->activate(block, (enum activation_code)which, 1);
    return block;
}

static struct block kernel_values(int bits, size_t which) {
    const struct kernel kernel = {vector_code()->kernels[which], .params = {2, 1.5, 0.1}};
    const struct block points = normal_block(bits, ROWS, 4, 0.3), out = block_new(points.size, ROWS, COLUMNS);
    arithmetic_of(bits)->normalise(block_columns(points, 0, 3), block_columns(points, 3, 1));
    arithmetic_of(bits)->kernel(&kernel, out, points, block_rows(points, 0, COLUMNS));
    free(points.values);
    return out;
}

/* Of numbers that fill the precision, in rows of about length 1. */
static struct block products(int bits, size_t flip) {
    const struct block a = normal_block(bits, flip ? DEPTH : ROWS, flip ? ROWS : DEPTH, 1),
                       out = normal_block(bits, ROWS, ROWS, 1);
    arithmetic_of(bits)->activate(a, ACTIVATION_FOURIER, 1 / sqrt(DEPTH));
    arithmetic_of(bits)->multiply(out, -1, flip ? block_flipped(a) : a, flip ? a : block_flipped(a));
    free(a.values);
    return out;
}

static struct block solutions(int bits, size_t) {
    const struct arithmetic *arithmetic = arithmetic_of(bits);
    const struct block a = normal_block(bits, ORDER, DEPTH, 1 / sqrt(DEPTH)),
                       square = block_zero(block_new(a.size, ORDER, ORDER));
    const struct block b = normal_block(bits, COLUMNS, ORDER, 1);
    arithmetic->add_square(square, 1, a);
    assert_int_equal(arithmetic->factor(square), ORDER);
    arithmetic->divide(b, block_flipped(square));
    arithmetic->divide(b, square);
    free(square.values);
    free(a.values);
    return b;
}

void test_each_precision_keeps_its_bits(void **) {
    check(activations, ACTIVATION_ERF, 4);
    check(activations, ACTIVATION_FOURIER, 4);
    for (size_t which = 0; vector_code()->kernels[which]; which++)
        if (vector_code()->kernels[which]->geometry != GEOMETRY_BOTH)
            check(kernel_values, which, 64);
    check(products, false, 16);
    check(products, true, 16);
    check(solutions, 0, 64);
}
