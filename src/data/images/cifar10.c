/* The binary version of CIFAR-10: each record is a label from 0 to 9 and then the pixels. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "data/images/images.h"

static constexpr int RECORD = 1 + PHOTO_PIXELS;
static constexpr int LABELS = 10;

static bool add_records(const uint8_t *bytes, size_t size, const char *path, struct rows *rows, struct error *error) {
    for (size_t at = 0; at < size; at += RECORD)
        if (bytes[at] >= LABELS)
            return fail(error, in_file(path), "not a batch of CIFAR-10's binary version: record %zu has the label %d",
                        at / RECORD + 1, bytes[at]);
    if (size % RECORD)
        return fail(error, in_file(path), "cut short: record %zu has %zu of its %d bytes", size / RECORD + 1,
                    size % RECORD, RECORD);
    uint8_t *row = images_add(rows, size / RECORD, PHOTO_PIXELS, path, error);
    for (size_t at = 0; row && at < size; at += RECORD) {
        memcpy(row + at, bytes + at + 1, PHOTO_PIXELS);
        row[at + PHOTO_PIXELS] = bytes[at];
    }
    return row != nullptr;
}

static size_t read_batch(const struct value *paths, size_t, struct rows *rows, struct error *error) {
    char *bytes = nullptr;
    size_t size = 0;
    const bool ok = text_read_file(paths->text, IMAGE_BYTES_MAX, &bytes, &size, error) &&
                    add_records((const uint8_t *)bytes, size, paths->text, rows, error);
    free(bytes);
    return ok;
}

IMAGE_SOURCE(cifar10, "the binary batches of CIFAR-10", .patterns = {"data_batch_[1-5].bin", "test_batch*.bin"},
             .subfolder = "cifar-10-batches-bin", .training_files = 5, .read = read_batch);
