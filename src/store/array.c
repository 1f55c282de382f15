#include "store/array.h"

#include <hdf5_hl.h>
#include <string.h>

#include "base/memory.h"

bool array_create(struct array *array, hid_t group, const char *name, hid_t type, const struct shape *shape,
                  const void *fill) {
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, shape->sparse ? H5D_FILL_TIME_NEVER : H5D_FILL_TIME_ALLOC);
    if (!shape->sparse)
        H5Pset_fill_value(layout, type, fill);
    if (shape->chunk[0])
        H5Pset_chunk(layout, shape->rank, shape->chunk);
    *array =
        (struct array){.space = H5Screate_simple(shape->rank, shape->sizes, nullptr), .type = type, .shape = *shape};
    array->dataset = H5Dcreate2(group, name, type, array->space, H5P_DEFAULT, layout, H5P_DEFAULT);
    hdf_close(layout);
    bool ok = array->dataset >= 0 && (!shape->sparse || hdf_put(array->dataset, "_FillValue", type, 0, &(double){0}));
    for (int axis = 0; ok && axis < shape->rank; axis++) {
        const hid_t scale = H5Dopen2(group, shape->names[axis], H5P_DEFAULT);
        ok = H5DSattach_scale(array->dataset, scale, (unsigned)axis) >= 0;
        hdf_close(scale);
    }
    return ok;
}

bool array_open(struct array *array, hid_t group, const char *name, hid_t type, const struct shape *shape) {
    *array = (struct array){.dataset = H5Dopen2(group, name, H5P_DEFAULT), .type = type, .shape = *shape};
    array->space = H5Dget_space(array->dataset);
    hsize_t sizes[H5S_MAX_RANK];
    return H5Sget_simple_extent_dims(array->space, sizes, nullptr) == shape->rank &&
           memcmp(sizes, shape->sizes, (size_t)shape->rank * sizeof *sizes) == 0;
}

void array_close(struct array *array) {
    hdf_close(array->space);
    hdf_close(array->dataset);
    *array = (struct array){0};
}

/* MPI-IO counts bytes in an int. */
#define ELEMENTS_AT_ONCE ((size_t)1 << 26)

/* The longest box that starts at `first` and has no gaps; returns its length, at most `count`. */
static size_t longest_box(const struct shape *shape, size_t first, size_t count, hsize_t *extent) {
    size_t length = 1;
    bool growing = true;
    for (int axis = shape->rank; axis-- > 0; first /= shape->sizes[axis]) {
        extent[axis] =
            growing ? smaller(shape->sizes[axis] - first % shape->sizes[axis], count / larger(length, 1)) : 1;
        length *= extent[axis];
        growing = growing && extent[axis] == shape->sizes[axis];
    }
    return length;
}

static bool transfer_box(const struct array *array, size_t first, const hsize_t *extent, void *into, const void *from) {
    const struct shape *shape = &array->shape;
    hsize_t start[RANK_MAX];
    for (int axis = shape->rank; axis-- > 0; first /= shape->sizes[axis])
        start[axis] = first % shape->sizes[axis];
    H5Sselect_hyperslab(array->space, H5S_SELECT_SET, start, nullptr, extent, nullptr);
    const hid_t memory = H5Screate_simple(shape->rank, extent, nullptr);
    const herr_t status = into ? H5Dread(array->dataset, array->type, memory, array->space, H5P_DEFAULT, into)
                               : H5Dwrite(array->dataset, array->type, memory, array->space, H5P_DEFAULT, from);
    hdf_close(memory);
    return status >= 0;
}

static bool transfer(const struct array *array, size_t first, size_t count, char *into, const char *from) {
    const size_t size = H5Tget_size(array->type);
    bool ok = true;
    for (size_t done = 0, length = 0; ok && done < count; done += length) {
        hsize_t extent[RANK_MAX];
        length = longest_box(&array->shape, first + done, smaller(count - done, ELEMENTS_AT_ONCE), extent);
        ok = transfer_box(array, first + done, extent, into ? into + done * size : nullptr,
                          into ? nullptr : from + done * size);
    }
    return ok;
}

bool array_write_box(const struct array *array, size_t first, const hsize_t *extent, const void *values) {
    return transfer_box(array, first, extent, nullptr, values);
}

bool array_read(const struct array *array, size_t first, size_t count, void *values) {
    return transfer(array, first, count, values, nullptr);
}

bool array_write(const struct array *array, size_t first, size_t count, const void *values) {
    return transfer(array, first, count, nullptr, values);
}
