/* Every kernel, in every vector code that this processor runs, at sizes that no tile divides. */
#include "unit.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sums.h"
#include "kernels/gram.h"

static constexpr int POINTS = 203;
static constexpr int WIDTH = 22;

static const size_t dimensions[] = {1, 5, LOW_D_MAX, 37};

static double *normal_numbers(size_t count, size_t row) {
    double *x = allocate(count, sizeof *x);
    random_normal((struct stream){.seed = 7, .purpose = PURPOSE_TRAIN}, row, count, x);
    return x;
}

static struct kernel kernel_of(const struct kernel_type *type, const struct formula *formula) {
    return (struct kernel){.type = type, .params = {2, 1.5, 0.1}, .formula = formula};
}

/* The portable code on one pair, with no tiling. */
static double single_value(const struct kernel *kernel, const struct vector_code *portable, const double *x,
                           const double *z, size_t d) {
    struct cloud *row = cloud_new(kernel, x, 1, d, nullptr), *column = cloud_new(kernel, z, 1, d, row);
    struct gram *gram = gram_new(kernel, portable, row);
    double value = 0;
    gram_fill(gram, (struct span){row, 0, 1}, (struct span){column, 0, 1}, false, &value, 1);
    gram_free(gram);
    cloud_free(column);
    cloud_free(row);
    return value;
}

static void check_tiles(const struct vector_code *code, const struct vector_code *portable, size_t which, size_t d) {
    const struct kernel_type *type = code->kernels[which];
    struct error error;
    struct formula *formula =
        type->params->scope ? formula_new("exp(-r) + dot", type->params->scope, "", in_file(nullptr), &error) : nullptr;
    const struct kernel kernel = kernel_of(type, formula), plain = kernel_of(portable->kernels[which], formula);
    double *x = normal_numbers(POINTS * d, d), *lower = allocate((size_t)POINTS * POINTS, sizeof *lower);
    struct cloud *cloud = cloud_new(&kernel, x, POINTS, d, nullptr);
    struct gram *gram = gram_new(&kernel, code, cloud);
    gram_fill(gram, (struct span){cloud, 0, POINTS}, (struct span){cloud, 0, POINTS}, true, lower, POINTS);
    for (size_t j = 0; j < POINTS; j += 1 + j % 13)
        for (size_t i = j; i < POINTS; i += 1 + (i + j) % 11) {
            const double scale = sqrt(lower[i + i * POINTS] * lower[j + j * POINTS]);
            /* x and z swapped, which also shows symmetry */
            assert_near(lower[i + j * POINTS], single_value(&plain, portable, x + j * d, x + i * d, d), 1e-13 * scale);
        }
    gram_free(gram);
    cloud_free(cloud);
    free(lower);
    free(x);
    formula_free(formula);
}

void test_tiles_agree_with_single_pairs(void **) {
    const struct vector_code *const *codes = vector_codes(), *const *portable = codes;
    while (portable[1])
        portable++;
    for (const struct vector_code *const *code = codes; *code; code++)
        for (size_t which = 0; (*code)->kernels[which]; which++)
            for (size_t i = 0; i < COUNT_OF(dimensions); i++)
                check_tiles(*code, *portable, which, dimensions[i]);
}

static void check_expansion(const struct vector_code *code, size_t d, size_t queries, size_t count, size_t width) {
    const struct kernel kernel = kernel_of(code->kernels[1], nullptr);
    const size_t stride = gram_padded(queries);
    double *x = normal_numbers(POINTS * d, 0), *z = normal_numbers(queries * d, 1),
           *weights = normal_numbers(count * width, 2);
    double *block = allocate(queries * count, sizeof *block), *sums = allocate_doubles(2 * stride * width, "sums");
    struct cloud *basis = cloud_new(&kernel, x, POINTS, d, nullptr), *rows = cloud_new(&kernel, z, queries, d, basis);
    struct gram *gram = gram_new(&kernel, code, basis);
    gram_fill(gram, (struct span){rows, 0, queries}, (struct span){basis, 0, count}, false, block, queries);
    for (size_t share = 0; share < 2; share++)
        gram_expand(gram, cloud_span(rows), cloud_span(basis),
                    &(struct expansion){count, width, weights, sums + share * stride * width}, 1, share, 2);
    for (size_t c = 0; c < width; c++)
        for (size_t i = 0; i < queries; i++) {
            double expected = 0;
            for (size_t j = 0; j < count; j++)
                expected += block[i + j * queries] * weights[j + c * count];
            assert_near(sums[i + c * stride] + sums[i + (width + c) * stride], expected, 1e-12);
        }
    gram_free(gram);
    cloud_free(rows);
    cloud_free(basis);
    free(sums);
    free(block);
    free(weights);
    free(z);
    free(x);
}

void test_expansions_agree_with_filled_blocks(void **) {
    for (const struct vector_code *const *code = vector_codes(); *code; code++)
        for (size_t width = 1; width <= WIDTH; width++)
            check_expansion(*code, dimensions[width % COUNT_OF(dimensions)], 9 * width, POINTS + 7 - 7 * width, width);
}

static constexpr int SHARES = 3;

/* The second round of products takes half of its kernel values from a store, but for one share. */
static void check_symmetric(const struct kernel *kernel, const struct vector_code *code, size_t d, size_t n,
                            size_t width, size_t depth, size_t reach) {
    const bool single = code == code->single;
    double *x = normal_numbers(n * d, 0), *weights = normal_numbers(n * width, 1);
    for (size_t at = 0; at < n * d; at++)
        x[at] /= sqrt((double)d);
    for (size_t at = 0; at < n * width; at++)
        weights[at] *= at % n < depth;
    double *expected = allocate(gram_padded(n) * width, sizeof *expected),
           *sums = allocate(SHARES * n * width, sizeof *sums);
    struct cloud *cloud = cloud_new(kernel, x, n, d, nullptr);
    struct gram *plain = gram_new(kernel, vector_code(), cloud), *gram = gram_new(kernel, code, cloud);
    struct cloud *rounded = cloud_rounded(&gram->kernel, cloud, cloud);
    gram_expand(plain, cloud_span(cloud), cloud_span(cloud), &(struct expansion){n, width, weights, expected}, 1, 0, 1);
    for (size_t share = 0; share < SHARES; share++) {
        const size_t room = share ? n * n / 4 / SHARES : 0;
        struct symmetric product = {
            cloud_span(single ? rounded : cloud), width, depth, reach, weights, sums + share * n * width, share, SHARES,
            allocate(room, code->scalar_size),    room,  false};
        code->symmetric(gram, &product);
        code->symmetric(gram, &product);
        free(product.store);
    }
    const double tolerance = (single ? 1e-5 : 1e-13) * (1 + largest_size(expected, n));
    for (size_t at = 0; at < n * width; at++)
        if (at % n < reach)
            assert_near(sums[at] + sums[at + n * width] + sums[at + 2 * n * width],
                        expected[at % n + at / n * gram_padded(n)], tolerance);
    gram_free(gram);
    gram_free(plain);
    cloud_free(rounded);
    cloud_free(cloud);
    free(sums);
    free(expected);
    free(weights);
    free(x);
}

void test_symmetric_products_agree_with_filled_blocks(void **) {
    struct error error;
    for (const struct vector_code *const *code = vector_codes(); *code; code++)
        for (size_t which = 0; (*code)->kernels[which]; which++) {
            const struct kernel_type *type = (*code)->kernels[which];
            struct formula *formula = type->params->scope ? formula_new("exp(-r) / (1 + r^2)", type->params->scope, "",
                                                                        in_file(nullptr), &error)
                                                          : nullptr;
            const struct kernel kernel = kernel_of(type, formula);
            for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
                const size_t n = which == 1 ? 1601 + 37 * i : 1 + 130 * i + which, depth = i % 2 ? n : n / 3 + 1,
                             reach = i % 3 ? n : n / 5 + 1;
                check_symmetric(&kernel, *code, dimensions[i], n, 1 + (3 * which + i) % 14, depth, reach);
                check_symmetric(&kernel, (*code)->single, dimensions[i], n, 1 + (3 * which + i) % 14, depth, reach);
            }
            formula_free(formula);
        }
}

/* Through the Laplace kernel on a line, whose distances from 0 are exact. */
void test_the_exponential_is_within_two_ulps(void **) {
    constexpr int COUNT = 20000;
    double *x = allocate(COUNT, sizeof *x), *values = allocate(COUNT, sizeof *values);
    for (size_t i = 1; i < COUNT; i++)
        x[i] = (float)(800 * pow((double)i / COUNT, 4));
    for (const struct vector_code *const *code = vector_codes(); *code; code++) {
        const struct kernel kernel = {.type = (*code)->kernels[1], .params = {1}};
        struct cloud *cloud = cloud_new(&kernel, x, COUNT, 1, nullptr);
        struct gram *gram = gram_new(&kernel, *code, cloud);
        gram_fill(gram, cloud_span(cloud), (struct span){cloud, 0, 1}, false, values, COUNT);
        assert_true(values[0] == 1 && values[COUNT - 1] == 0);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(fabsl(values[i] - expl(-x[i])) <= DBL_EPSILON * expl(-x[i]) + DBL_MIN);
        gram_free(gram);
        cloud_free(cloud);
    }
    free(values);
    free(x);
}
