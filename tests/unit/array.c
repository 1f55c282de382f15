#include "unit.h"

#include "store/array.h"

void test_flat_ranges_reach_their_elements(void **) {
    constexpr int SIZE = 3 * 1 * 4 * 5;
    const struct shape shape = {.rank = 4, .sizes = {3, 1, 4, 5}};
    int values[SIZE];
    for (int i = 0; i < SIZE; i++)
        values[i] = i;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, 4096, false);
    const hid_t file = H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    struct array array;
    assert_true(hdf_write_array(file, "a", H5T_NATIVE_INT, shape.rank, shape.sizes, values));
    assert_true(array_open(&array, file, "a", H5T_NATIVE_INT, &shape));
    for (size_t first = 0; first < SIZE; first++)
        for (size_t count = 1; first + count <= SIZE; count++) {
            int part[SIZE + 1] = {0};
            assert_true(array_read(&array, first, count, part));
            assert_memory_equal(part, values + first, count * sizeof *part);
            assert_int_equal(part[count], 0);
        }
    array_close(&array);
    hdf_close(file);
    hdf_close(access);
}
