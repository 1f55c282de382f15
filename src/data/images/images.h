/* What the sources of labelled images share. */
#ifndef TEMPERED_DATA_IMAGES_IMAGES_H
#define TEMPERED_DATA_IMAGES_IMAGES_H

#include "data/pool.h"

struct image_format {
    const char *patterns[2]; /**< of the training and of the test files' names in the folder as downloaded */
    const char *subfolder;   /**< where they may be instead, or nullptr */
    size_t training_files;   /**< in the whole data set */
    /** Adds the images of the first of the `count` files to the rows. Returns how many files that took, or 0. */
    size_t (*read)(const struct value *paths, size_t count, struct rows *rows, struct error *error);
};

extern const struct param image_params[];

bool images_open(struct data *data, const struct image_format *format, struct error *error);

/** Adds rows for `count` images of so many pixels. nullptr if earlier images have another size. */
uint8_t *images_add(struct rows *rows, size_t count, size_t pixels, const char *path, struct error *error);

/** 32 x 32 in three colours. A row has them colour by colour, and then line by line. */
static constexpr int PHOTO_SIDE = 32;
static constexpr int PHOTO_COLOURS = 3;
static constexpr int PHOTO_PIXELS = PHOTO_SIDE * PHOTO_SIDE * PHOTO_COLOURS;

#define IMAGE_BYTES_MAX ((size_t)64e9)

#define IMAGE_SOURCE(NAME, HELP, ...) \
    static bool NAME##_open(struct data *data, struct error *error) { \
        return images_open(data, &(const struct image_format){__VA_ARGS__}, error); \
    } \
    const struct source source_##NAME = { \
        .name = #NAME, .help = (HELP), .params = image_params, .classifies = true, .open = NAME##_open, POOL_MEMBERS}

#endif
