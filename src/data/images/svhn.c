/* SVHN's cropped digits: a MAT file with X, 32 x 32 x 3 x N bytes by columns, and y, in which 10 is the digit 0. */
#include <config.h>

#include "data/images/images.h"

#ifdef HAVE_MATIO
#include <errno.h>
#include <matio.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

/* The most that deflate can pack into one byte. */
static constexpr int DEFLATE_RATIO = 1032;

/* matio goes on after some errors, and tells only its log. */
static bool complained;

/* Its later releases make the message const. */
typedef typeof(_Generic(&Mat_LogInitFunc,
                   int (*)(const char *, void (*)(int, char *)): (char *)0,
                   default: (const char *)0)) log_message;

static void hear_complaint(int, log_message) { complained = true; }

static double label_at(const matvar_t *y, size_t i) {
    switch (y->class_type) {
    case MAT_C_DOUBLE:
        return ((const double *)y->data)[i];
    case MAT_C_UINT8:
        return ((const uint8_t *)y->data)[i];
    case MAT_C_INT32:
        return ((const int32_t *)y->data)[i];
    default:
        return (double)((const int64_t *)y->data)[i];
    }
}

static bool check_shapes(const matvar_t *x, const matvar_t *y, const char *path, size_t bytes, struct error *error) {
    if (!x || !y)
        return fail(error, in_file(path), "has no variable %s; is it cut short, or not SVHN's cropped digits?",
                    x ? "y" : "X");
    if (x->class_type != MAT_C_UINT8 || x->isComplex || x->rank < 3 || x->rank > 4 || x->dims[0] != PHOTO_SIDE ||
        x->dims[1] != PHOTO_SIDE || x->dims[2] != PHOTO_COLOURS)
        return fail(error, in_file(path), "its X is not 32 x 32 x 3 x N of uint8");
    const size_t count = x->rank == 4 ? x->dims[3] : 1;
    if (count > smaller(bytes * DEFLATE_RATIO, IMAGE_BYTES_MAX) / PHOTO_PIXELS)
        return fail(error, in_file(path), "its header claims %zu images, more than it can hold", count);
    const enum matio_classes type = y->class_type;
    if ((type != MAT_C_DOUBLE && type != MAT_C_UINT8 && type != MAT_C_INT32 && type != MAT_C_INT64) || y->isComplex ||
        y->rank != 2 || smaller(y->dims[0], y->dims[1]) > 1)
        return fail(error, in_file(path), "its y is not a vector of double, uint8, int32 or int64");
    return y->dims[0] * y->dims[1] == count ||
           fail(error, in_file(path), "has %zu labels, but %zu images", y->dims[0] * y->dims[1], count);
}

static bool add_digits(const matvar_t *x, const matvar_t *y, const char *path, struct rows *rows, struct error *error) {
    const size_t count = y->dims[0] * y->dims[1];
    uint8_t *row = images_add(rows, count, PHOTO_PIXELS, path, error);
    for (size_t i = 0; row && i < count; i++, row += rows->width) {
        const double label = label_at(y, i);
        if (!(label >= 0 && label <= 10 && label == (int)label))
            return fail(error, in_file(path), "image %zu has the label %g, not one from 1 to 10", i + 1, label);
        const uint8_t *image = (const uint8_t *)x->data + i * PHOTO_PIXELS;
        for (size_t at = 0; at < PHOTO_PIXELS; at++) {
            const size_t column = at % PHOTO_SIDE, line = at / PHOTO_SIDE % PHOTO_SIDE;
            row[at] = image[at - line * PHOTO_SIDE - column + column * PHOTO_SIDE + line];
        }
        row[PHOTO_PIXELS] = (uint8_t)((int)label % 10);
    }
    return row != nullptr;
}

/* matio fills up a variable that is cut short. In version 5 each has its type and size before it. */
static bool is_whole(const char *path, size_t bytes) {
    constexpr int HEADER = 128;
    FILE *file = fopen(path, "rb");
    uint16_t header[HEADER / 2] = {0};
    uint32_t tag[2];
    size_t end = file ? fread(header, 1, HEADER, file) : 0;
    const bool swapped = header[HEADER / 2 - 1] != ('M' << 8 | 'I');
    while (end >= HEADER && end < bytes && fseek(file, (long)end, SEEK_SET) == 0 && fread(tag, sizeof tag, 1, file))
        end += sizeof tag + (swapped ? __builtin_bswap32(tag[1]) : tag[1]);
    if (file)
        fclose(file);
    return end >= HEADER && end <= bytes;
}

static bool read_variables(mat_t *file, const char *path, size_t bytes, struct rows *rows, struct error *error) {
    if (Mat_GetVersion(file) == MAT_FT_MAT5 && !is_whole(path, bytes))
        return fail(error, in_file(path), "cut short: a variable claims more than the file holds");
    matvar_t *x = Mat_VarReadInfo(file, "X"), *y = Mat_VarReadInfo(file, "y");
    bool ok = check_shapes(x, y, path, bytes, error);
    if (ok && (Mat_VarReadDataAll(file, x) || Mat_VarReadDataAll(file, y) || complained || !x->data || !y->data))
        ok = fail(error, in_file(path), "this MAT file is damaged or cut short");
    ok = ok && add_digits(x, y, path, rows, error);
    Mat_VarFree(x);
    Mat_VarFree(y);
    return ok;
}

static size_t read_digits(const struct value *paths, size_t, struct rows *rows, struct error *error) {
    const char *path = paths->text;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, in_file(path), "cannot read: %s", strerror(errno));
    Mat_LogInitFunc("tempered", hear_complaint);
    complained = false;
    mat_t *file = Mat_Open(path, MAT_ACC_RDONLY);
    if (!file)
        return fail(error, in_file(path), "not a MAT file");
    const bool ok = read_variables(file, path, (size_t)status.st_size, rows, error);
    Mat_Close(file);
    return ok;
}
#else
static size_t read_digits(const struct value *paths, size_t, struct rows *, struct error *error) {
    return fail(error, in_file(paths->text), "this build cannot read MAT files; install matio, and configure again");
}
#endif

IMAGE_SOURCE(svhn, "the MAT files of SVHN's cropped digits", .patterns = {"train_32x32.mat", "test_32x32.mat"},
             .training_files = 1, .read = read_digits);
