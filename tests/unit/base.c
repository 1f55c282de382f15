#include "unit.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

void test_normal_numbers_have_their_moments(void **) {
    constexpr int ROWS = 40000;
    constexpr int WIDTH = 7;
    double products[WIDTH][WIDTH] = {{0}}, sums[WIDTH] = {0}, fourth = 0;
    for (size_t row = 0; row < ROWS; row++) {
        double x[WIDTH];
        random_normal((struct stream){1, PURPOSE_TRAIN, WIDTH, 0}, row, WIDTH, x);
        for (size_t i = 0; i < WIDTH; i++) {
            sums[i] += x[i] / ROWS;
            fourth += pow(x[i], 4) / ROWS / WIDTH;
            for (size_t j = 0; j < WIDTH; j++)
                products[i][j] += x[i] * x[j] / ROWS;
        }
    }
    assert_near(fourth, 3, 0.08);
    for (size_t i = 0; i < WIDTH; i++) {
        assert_near(sums[i], 0, 0.02);
        for (size_t j = 0; j < WIDTH; j++)
            assert_near(products[i][j], i == j ? 1 : 0, 0.03);
    }
}

/* Each count is within five standard deviations, far into the tails. */
static void assert_uniform(const double *chances, size_t count) {
    static const double edges[] = {2e-5, 1e-4, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 0.9999, 0.99998};
    for (size_t k = 0; k < COUNT_OF(edges); k++) {
        double below = 0;
        for (size_t i = 0; i < count; i++)
            below += chances[i] < edges[k];
        assert_near(below, edges[k] * (double)count, 5 * sqrt(edges[k] * (1 - edges[k]) * (double)count));
    }
}

void test_long_rows_and_chi_squares_have_their_distributions(void **) {
    constexpr int NORMALS = 4000000;
    constexpr int SQUARES = 100000;
    static const double freedoms[] = {1, 2, 7, 1000, 1e13};
    const struct stream stream = {1, PURPOSE_TRAIN, 0, 0};
    double *values = allocate_doubles(NORMALS, "test"), prefix[1001];
    random_normal_quickly(stream, 3, NORMALS, values);
    random_normal_quickly(stream, 3, COUNT_OF(prefix), prefix);
    assert_memory_equal(values, prefix, sizeof prefix);
    for (size_t i = 0; i < NORMALS; i++)
        values[i] = gsl_cdf_ugaussian_P(values[i]);
    assert_uniform(values, NORMALS);
    for (const double *freedom = freedoms; freedom < freedoms + COUNT_OF(freedoms); freedom++) {
        for (size_t i = 0; i < SQUARES; i++) {
            const double x = random_chi_square(stream, i, *freedom);
            values[i] =
                *freedom > 1e9 ? gsl_cdf_gaussian_P(x - *freedom, sqrt(2 * *freedom)) : gsl_cdf_chisq_P(x, *freedom);
        }
        assert_uniform(values, SQUARES);
    }
    free(values);
}

void test_choices_are_uniform_and_nested(void **) {
    constexpr int TRIALS = 20000;
    constexpr int ITEMS = 4;
    double seen[ITEMS][ITEMS] = {{0}};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const struct stream stream = {1, PURPOSE_TRAIN, 0, trial};
        size_t all[ITEMS] = {0, 1, 2, 3}, two[ITEMS] = {0, 1, 2, 3};
        random_choose(stream, all, ITEMS, ITEMS);
        random_choose(stream, two, ITEMS, 2);
        assert_memory_equal(all, two, 2 * sizeof *all);
        for (size_t i = 0; i < ITEMS; i++)
            seen[i][all[i]] += 1.0 / TRIALS;
    }
    for (size_t i = 0; i < ITEMS; i++)
        for (size_t j = 0; j < ITEMS; j++)
            assert_near(seen[i][j], 1.0 / ITEMS, 0.013);
}

void test_numbers_survive_text(void **) {
    double back = 0;
    for (size_t row = 0; row < 2000; row++) {
        double x[2];
        random_uniform((struct stream){.purpose = PURPOSE_TRAIN}, row, 2, x);
        const double number = (x[0] - 0.5) * pow(10, 600 * x[1] - 300);
        assert_true(text_to_number(text_number(number).text, &back) && back == number);
    }
    assert_string_equal(text_number(0.1).text, "0.1");
    static const char *const others[] = {"", "1,5", "nan", "inf", "0x10", "1e999", "1e", "1 2", "--1"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(text_to_number(others[i], &back));
}
