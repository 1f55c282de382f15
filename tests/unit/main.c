#include "unit.h"

#include "base/hdf.h"

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tiles_agree_with_single_pairs),
        cmocka_unit_test(test_expansions_agree_with_filled_blocks),
        cmocka_unit_test(test_symmetric_products_agree_with_filled_blocks),
        cmocka_unit_test(test_the_exponential_is_within_two_ulps),
        cmocka_unit_test(test_each_precision_keeps_its_bits),
        cmocka_unit_test(test_normal_numbers_have_their_moments),
        cmocka_unit_test(test_long_rows_and_chi_squares_have_their_distributions),
        cmocka_unit_test(test_choices_are_uniform_and_nested),
        cmocka_unit_test(test_numbers_survive_text),
        cmocka_unit_test(test_flat_ranges_reach_their_elements),
        cmocka_unit_test(test_plans_cover_each_record_once),
        cmocka_unit_test(test_plans_keep_ranks_busy),
        cmocka_unit_test(test_plans_keep_a_cluster_busy),
        cmocka_unit_test(test_groups_take_as_few_nodes_as_they_can),
        cmocka_unit_test(test_the_tightest_control_group_holds),
    };
    hdf_start();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
