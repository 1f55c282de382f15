/* Seeded property tests of the parts that the command line cannot reach one by one. */
#ifndef TEMPERED_TESTS_UNIT_H
#define TEMPERED_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has its own */

/** cmocka's own comparison is in single precision. */
#define assert_near(a, b, tolerance) assert_true(fabs((a) - (b)) <= (tolerance))

void test_tiles_agree_with_single_pairs(void **state);
void test_expansions_agree_with_filled_blocks(void **state);
void test_symmetric_products_agree_with_filled_blocks(void **state);
void test_the_exponential_is_within_two_ulps(void **state);
void test_each_precision_keeps_its_bits(void **state);
void test_normal_numbers_have_their_moments(void **state);
void test_long_rows_and_chi_squares_have_their_distributions(void **state);
void test_choices_are_uniform_and_nested(void **state);
void test_numbers_survive_text(void **state);
void test_flat_ranges_reach_their_elements(void **state);
void test_plans_cover_each_record_once(void **state);
void test_plans_keep_ranks_busy(void **state);
void test_plans_keep_a_cluster_busy(void **state);
void test_groups_take_as_few_nodes_as_they_can(void **state);
void test_the_tightest_control_group_holds(void **state);

#endif
