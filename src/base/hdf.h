/* Small conveniences over the HDF5 library. */
#ifndef TEMPERED_BASE_HDF_H
#define TEMPERED_BASE_HDF_H

#include <hdf5.h>

/** Call once, before any other HDF5 call: callers report failures in their own words. */
void hdf_start(void);

/** Opens for reading without a lock, so that a file can be read while a run writes it. */
hid_t hdf_open(const char *path);

/** Creates or truncates a file for one writer. */
hid_t hdf_create(const char *path);

/** Closes an identifier of any kind; ignores an invalid one. */
void hdf_close(hid_t id);

/** The type of variable-length UTF-8 strings; the caller closes it. */
hid_t hdf_text_type(void);

/** Attributes. A `count` of 0 writes a scalar. */
bool hdf_put(hid_t object, const char *name, hid_t type, size_t count, const void *values);
bool hdf_put_text(hid_t object, const char *name, const char *text);
bool hdf_get_scalar(hid_t object, const char *name, hid_t type, void *value);

/** nullptr if there is no such text attribute. The caller frees the result. */
char *hdf_get_text(hid_t object, const char *name);

/** Creates and writes a whole dataset. */
bool hdf_write_array(hid_t parent, const char *name, hid_t type, int rank, const hsize_t *shape, const void *values);

#endif
