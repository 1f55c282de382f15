#include "base/hdf.h"

#include "base/text.h"

void hdf_start(void) {
    H5dont_atexit(); /* its handler crashes on a file whose close failed */
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

static hid_t without_locks(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    return access;
}

hid_t hdf_open(const char *path) {
    const hid_t access = without_locks(), file = H5Fopen(path, H5F_ACC_RDONLY, access);
    hdf_close(access);
    return file;
}

hid_t hdf_create(const char *path) {
    const hid_t access = without_locks();
    H5Pset_libver_bounds(access, H5F_LIBVER_V18,
                         H5F_LIBVER_V18); /* has checksums, and no flag that a kill leaves set */
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hdf_close(access);
    return file;
}

void hdf_close(hid_t id) {
    if (id > 0)
        H5Idec_ref(id);
}

hid_t hdf_text_type(void) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

bool hdf_put(hid_t object, const char *name, hid_t type, size_t count, const void *values) {
    const hid_t space = count ? H5Screate_simple(1, &(hsize_t){count}, nullptr) : H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok = H5Awrite(attribute, type, values) >= 0;
    hdf_close(attribute);
    hdf_close(space);
    return ok;
}

bool hdf_put_text(hid_t object, const char *name, const char *text) {
    const hid_t type = hdf_text_type();
    const bool ok = hdf_put(object, name, type, 0, &text);
    hdf_close(type);
    return ok;
}

bool hdf_get_scalar(hid_t object, const char *name, hid_t type, void *value) {
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    const bool ok = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    hdf_close(space);
    hdf_close(attribute);
    return ok;
}

char *hdf_get_text(hid_t object, const char *name) {
    const hid_t type = hdf_text_type();
    char *stored = nullptr, *text = nullptr;
    if (hdf_get_scalar(object, name, type, &stored) && stored) {
        text = text_copy(stored);
        H5free_memory(stored);
    }
    hdf_close(type);
    return text;
}

bool hdf_write_array(hid_t parent, const char *name, hid_t type, int rank, const hsize_t *shape, const void *values) {
    const hid_t space = H5Screate_simple(rank, shape, nullptr);
    const hid_t dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    hdf_close(dataset);
    hdf_close(space);
    return ok;
}
