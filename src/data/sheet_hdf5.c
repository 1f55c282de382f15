/* A table in HDF5: each dataset at the top of the file gives a column, or one for each of its columns or members. */
#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hdf.h"
#include "base/memory.h"
#include "base/text.h"
#include "data/sheet.h"

static constexpr double CELLS_MAX = 8e9;

struct part {
    char *name;
    hid_t dataset, type;
    size_t rows, width; /* width is 0 for a dataset of over two dimensions */
};

struct parts {
    size_t count, capacity;
    struct part *items;
};

static herr_t collect(hid_t group, const char *name, const H5L_info_t *, void *context) {
    struct parts *parts = context;
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK] = {0, 1};
    const int rank = H5Sget_simple_extent_dims(space, shape, nullptr);
    hdf_close(space);
    if (rank < 1 || H5DSis_scale(dataset) > 0) { /* a group, a lone value, or xarray's row index */
        hdf_close(dataset);
        return 0;
    }
    struct part part = {text_copy(name), dataset, H5Dget_type(dataset), shape[0], rank > 2 ? 0 : shape[1]};
    if (H5Tget_class(part.type) == H5T_COMPOUND)
        part.width = rank == 1 ? (size_t)H5Tget_nmembers(part.type) : 0;
    parts->items = reserve(parts->items, &parts->capacity, parts->count + 1, sizeof part);
    parts->items[parts->count++] = part;
    return 0;
}

static int compare_parts(const void *a, const void *b) {
    return strverscmp(((const struct part *)a)->name, ((const struct part *)b)->name);
}

static bool lay_out(struct sheet *sheet, const struct parts *parts, struct error *error) {
    if (parts->count == 0)
        return fail(error, in_file(sheet->path), "has no datasets at its top level");
    double width = 0;
    const struct part *first = parts->items;
    for (const struct part *part = first; part < first + parts->count; part++) {
        if (part->width == 0)
            return fail(error, in_file(sheet->path), "dataset '%.80s' is neither a column nor a matrix", part->name);
        if (part->rows != first->rows)
            return fail(error, in_file(sheet->path), "dataset '%.80s' has %zu rows, but '%.80s' has %zu", part->name,
                        part->rows, first->name, first->rows);
        width += (double)part->width;
    }
    if (width > SHEET_COLUMNS_MAX || width * (double)first->rows > CELLS_MAX)
        return fail(error, in_file(sheet->path), "more than %d columns or %.0f numbers", SHEET_COLUMNS_MAX, CELLS_MAX);
    sheet->rows = first->rows;
    sheet->width = (size_t)width;
    sheet->ordered = parts->count == 1;
    sheet->columns = allocate(sheet->width, sizeof *sheet->columns);
    sheet->values = allocate_doubles(sheet->rows * sheet->width, "a table");
    return true;
}

/* Reads `width` columns, from `first` on. What cannot be read as numbers becomes NaN. */
static void read_columns(struct sheet *sheet, hid_t dataset, hid_t type, size_t first, size_t width) {
    double *values = allocate_doubles(sheet->rows * width, "a table");
    const bool ok = H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    for (size_t i = 0; i < sheet->rows; i++)
        for (size_t j = 0; j < width; j++) {
            const double value = ok ? values[i * width + j] : NAN;
            sheet->values[i * sheet->width + first + j] = value;
            if (isfinite(value) || sheet->columns[first + j].fault)
                continue;
            const char *name = sheet->columns[first + j].name;
            struct error fault;
            error_set(&fault, in_file(sheet->path), "column %zu ('%.80s') ", first + j + 1, name ? name : "");
            if (ok)
                error_append(&fault, "holds %g in row %zu, which is not a finite number", value, i + 1);
            else
                error_append(&fault, "cannot be read as numbers");
            sheet_blame(sheet, i, first + j, &fault);
        }
    free(values);
}

/* A column of strings, which is the dataset itself unless `member` names a part of it. */
static void read_words(struct sheet *sheet, hid_t dataset, const char *member, hid_t stored, size_t column) {
    if (!sheet->keeps_words || H5Tget_class(stored) != H5T_STRING)
        return;
    const hid_t type = member ? H5Tcreate(H5T_COMPOUND, sizeof(char *)) : H5Tcopy(stored);
    const bool variable = H5Tis_variable_str(stored) > 0;
    const size_t size = variable ? sizeof(char *) : H5Tget_size(stored);
    if (member) {
        H5Tset_size(type, size);
        H5Tinsert(type, member, 0, stored);
    }
    void *cells = allocate(sheet->rows, size);
    const bool ok = H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells) >= 0;
    for (size_t i = 0; ok && i < sheet->rows; i++) {
        char *word = variable ? ((char **)cells)[i] : strndup((char *)cells + i * size, size);
        if (!word || !text_to_number(word, &sheet->values[i * sheet->width + column]))
            sheet_add_word(sheet, column, (struct word){i, 0, word ? word : ""});
        free(word);
    }
    free(cells);
    hdf_close(type);
}

static void read_members(struct sheet *sheet, const struct part *part, size_t first) {
    for (size_t j = 0; j < part->width; j++) {
        char *name = H5Tget_member_name(part->type, (unsigned)j);
        const hid_t member = H5Tcreate(H5T_COMPOUND, sizeof(double));
        H5Tinsert(member, name, 0, H5T_NATIVE_DOUBLE);
        sheet->columns[first + j].name = text_copy(name);
        read_columns(sheet, part->dataset, member, first + j, 1);
        const hid_t stored = H5Tget_member_type(part->type, (unsigned)j);
        read_words(sheet, part->dataset, name, stored, first + j);
        hdf_close(stored);
        hdf_close(member);
        H5free_memory(name);
    }
}

/* A matrix that is alone in its file is a table without a header. */
static void read_array(struct sheet *sheet, const struct part *part, size_t first) {
    for (size_t j = 0; !sheet->ordered && j < part->width; j++)
        sheet->columns[first + j].name =
            part->width == 1 ? text_copy(part->name) : text_format("%s[%zu]", part->name, j);
    read_columns(sheet, part->dataset, H5T_NATIVE_DOUBLE, first, part->width);
    if (part->width == 1)
        read_words(sheet, part->dataset, nullptr, part->type, first);
}

bool sheet_read_hdf5(struct sheet *sheet, struct error *error) {
    const hid_t file = hdf_open(sheet->path);
    if (file < 0)
        return fail(error, in_file(sheet->path), "this HDF5 file is damaged or cut short");
    struct parts parts = {0};
    H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &parts);
    if (parts.count)
        qsort(parts.items, parts.count, sizeof *parts.items, compare_parts);
    const bool ok = lay_out(sheet, &parts, error);
    for (size_t i = 0, first = 0; i < parts.count; first += parts.items[i++].width) {
        const struct part *part = &parts.items[i];
        if (ok)
            (H5Tget_class(part->type) == H5T_COMPOUND ? read_members : read_array)(sheet, part, first);
        hdf_close(part->type);
        hdf_close(part->dataset);
        free(part->name);
    }
    free(parts.items);
    hdf_close(file);
    return ok;
}
