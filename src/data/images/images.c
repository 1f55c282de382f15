#include "data/images/images.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/classes.h"

enum { TRAIN, TEST, PATH, TEST_POINTS, CLASSES };

const struct param image_params[] = {
    [TRAIN] = {"train", PARAM_PATHS, .help = "file of training images, or a list of them"},
    [TEST] = {"test", PARAM_PATHS, .help = "the same for test images; without it they are held out of train"},
    [PATH] = {"path", PARAM_PATH, .help = "in place of those two, the folder as downloaded"},
    [TEST_POINTS] = PARAM_TEST_ROWS,
    [CLASSES] = PARAM_CLASSES,
    {0},
};

uint8_t *images_add(struct rows *rows, size_t count, size_t pixels, const char *path, struct error *error) {
    if (rows->width && rows->width != pixels + 1) {
        error_set(error, in_file(path), "its images have %zu pixels, but the others have %zu", pixels, rows->width - 1);
        return nullptr;
    }
    rows->width = pixels + 1;
    rows->pixels = true;
    rows->values = reserve(rows->values, &(size_t){rows->count}, rows->count + count, rows->width);
    rows->count += count;
    return (uint8_t *)rows_at(rows, rows->count - count);
}

/* In the order of their names, and no more than `most`: a folder may hold a file both packed and unpacked. */
static bool list_folder(const char *folder, const char *pattern, size_t most, struct setting *files,
                        struct error *error) {
    struct dirent **entries = nullptr;
    const int count = scandir(folder, &entries, nullptr, versionsort);
    if (count < 0)
        return fail(error, in_file(folder), "cannot read this folder: %s", strerror(errno));
    files->values = allocate(most, sizeof *files->values);
    for (int i = 0; i < count; i++) {
        if (files->count < most && fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH) == 0)
            files->values[files->count++].text = text_format("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return files->count > 0 || fail(error, in_file(folder), "has no file named %s", pattern);
}

static bool find_files(struct data *data, const struct image_format *format, struct setting files[2],
                       struct error *error) {
    const char *path = setting_text(&data->settings[PATH]);
    char *below = text_format("%s/%s", path, format->subfolder ? format->subfolder : "");
    const char *folder = format->subfolder && access(below, F_OK) == 0 ? below : path;
    const bool ok = list_folder(folder, format->patterns[TRAIN], format->training_files, &files[TRAIN], error) &&
                    list_folder(folder, format->patterns[TEST], 1, &files[TEST], error);
    if (ok && files[TRAIN].count < format->training_files)
        data_note(data, "%s: has only %zu of the %zu training files", folder, files[TRAIN].count,
                  format->training_files);
    free(below);
    return ok;
}

static bool read_files(const struct image_format *format, const struct setting *files, struct rows *rows,
                       struct error *error) {
    for (size_t done = 0, taken = 0; done < files->count; done += taken) {
        const size_t before = rows->count;
        taken = format->read(files->values + done, files->count - done, rows, error);
        if (taken == 0)
            return false;
        if (rows->count == before)
            return fail(error, in_file(files->values[done].text), "holds no images");
    }
    return true;
}

static bool see_labels(struct classes *classes, const struct rows *rows, const char *path, struct error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++)
        ok = classes_see(classes, (struct value){.number = rows_label(rows, i)}, path, error);
    return ok;
}

static void apply_classes(const struct classes *classes, struct rows *rows) {
    const size_t count = rows->count;
    rows->count = 0;
    for (size_t i = 0; i < count; i++)
        classes_keep_row(rows, i, classes_find(classes, (struct value){.number = rows_label(rows, i)}));
}

/* Without a choice, a class that only the test images have is still one. */
static bool sort_into_classes(struct pool *pool, const struct setting *chosen, const char *path, struct error *error) {
    struct classes classes;
    const bool ok = classes_start(&classes, chosen, error) && see_labels(&classes, &pool->train, path, error) &&
                    (classes.chosen || see_labels(&classes, &pool->test, path, error)) &&
                    classes_settle(&classes, path, error);
    if (ok) {
        apply_classes(&classes, &pool->train);
        apply_classes(&classes, &pool->test);
        pool->classes = classes.count;
    }
    classes_clear(&classes);
    return ok;
}

static bool open_files(struct data *data, const struct image_format *format, const struct setting files[2],
                       struct error *error) {
    const struct setting *chosen = &data->settings[CLASSES];
    struct pool *pool = pool_new(data);
    if (!read_files(format, &files[TRAIN], &pool->train, error))
        return false;
    pool->test.width = pool->train.width;
    return read_files(format, &files[TEST], &pool->test, error) &&
           ((!data->classify && !chosen->count) ||
            sort_into_classes(pool, chosen, setting_text(&files[TRAIN]), error)) &&
           pool_finish(data, &data->settings[TEST_POINTS], setting_text(&files[files[TEST].count ? TEST : TRAIN]),
                       error);
}

bool images_open(struct data *data, const struct image_format *format, struct error *error) {
    const struct setting *settings = data->settings;
    if (settings[PATH].count ? settings[TRAIN].count || settings[TEST].count : !settings[TRAIN].count)
        return fail(error, settings[PATH].place, "data needs either path, which is a folder, or train and test");
    if (!settings[PATH].count)
        return open_files(data, format, settings, error);
    struct setting files[2] = {{0}};
    const bool ok = find_files(data, format, files, error) && open_files(data, format, files, error);
    setting_clear(&files[TRAIN]);
    setting_clear(&files[TEST]);
    return ok;
}
