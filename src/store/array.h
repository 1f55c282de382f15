/* An HDF5 dataset whose elements are known by their row-major index. */
#ifndef TEMPERED_STORE_ARRAY_H
#define TEMPERED_STORE_ARRAY_H

#include "base/hdf.h"
#include "models/model.h"

static constexpr int RANK_MAX = AXES_MAX + 3;

struct shape {
    int rank;
    hsize_t sizes[RANK_MAX];
    const char *names[RANK_MAX]; /**< of the dimension scales, in the dataset's group */
    hsize_t chunk[RANK_MAX];     /**< all 0 for a contiguous dataset */
    bool sparse;                 /**< what is never written is 0, and takes no room on the disk */
};

struct array {
    hid_t dataset, space; /**< 0 if the file does not have it */
    hid_t type;           /**< in memory; borrowed */
    struct shape shape;
};

/** Allocated at once and filled, so that later writes change no metadata. */
bool array_create(struct array *array, hid_t group, const char *name, hid_t type, const struct shape *shape,
                  const void *fill);

/** Fails unless the dataset has this shape. */
bool array_open(struct array *array, hid_t group, const char *name, hid_t type, const struct shape *shape);
void array_close(struct array *array);

/** Elements first, first + 1, ... in row-major order. Independent of other ranks. */
bool array_read(const struct array *array, size_t first, size_t count, void *values);
bool array_write(const struct array *array, size_t first, size_t count, const void *values);

/** The box that starts at element `first`, with these extents. */
bool array_write_box(const struct array *array, size_t first, const hsize_t *extent, const void *values);

#endif
