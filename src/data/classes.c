#include "data/classes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

/* Of the first label that is not below it. */
static size_t place_of(const struct classes *classes, const struct value *label) {
    size_t low = 0;
    for (size_t high = classes->label_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (value_compare(&classes->labels[middle].label, label) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct class_label *find(const struct classes *classes, const struct value *label) {
    const size_t at = place_of(classes, label);
    return at < classes->label_count && value_compare(&classes->labels[at].label, label) == 0 ? &classes->labels[at]
                                                                                              : nullptr;
}

static void insert(struct classes *classes, struct class_label label) {
    const size_t at = place_of(classes, &label.label);
    classes->labels = reserve(classes->labels, &classes->capacity, classes->label_count + 1, sizeof label);
    memmove(classes->labels + at + 1, classes->labels + at, (classes->label_count++ - at) * sizeof label);
    classes->labels[at] = label;
}

bool classes_start(struct classes *classes, const struct setting *setting, struct error *error) {
    *classes = (struct classes){.chosen = setting->count ? setting : nullptr};
    for (const struct value *named = setting->values; named < setting->values + setting->count; named++) {
        struct value label = {0};
        label.text = text_to_number(named->text, &label.number) ? nullptr : named->text;
        if (find(classes, &label))
            return fail(error, setting->place, "classes lists %.80s twice", named->text);
        insert(classes, (struct class_label){label, (size_t)named->number, 0});
        classes->count = (size_t)named->number + 1;
    }
    return !classes->chosen || (classes->count >= 2 && classes->count <= CLASSES_MAX) ||
           fail(error, setting->place, "classes must list from 2 to %d classes, as in [3, 5] or [[0, 2], [1, 3]]",
                CLASSES_MAX);
}

void classes_clear(struct classes *classes) { free(classes->labels); }

bool classes_see(struct classes *classes, struct value label, const char *path, struct error *error) {
    struct class_label *known = find(classes, &label);
    if (known)
        known->rows++;
    else if (!classes->chosen)
        insert(classes, (struct class_label){label, 0, 1});
    return classes->chosen || classes->label_count <= CLASSES_MAX ||
           fail(error, in_file(path), "has more than %d different labels, too many for classification", CLASSES_MAX);
}

static bool cases_are_clear(const struct classes *classes, const char *path, struct error *error) {
    const struct class_label *end = classes->labels + classes->label_count;
    for (const struct class_label *a = classes->labels; a < end; a++)
        for (const struct class_label *b = a + 1; a->label.text && b < end; b++)
            if (strcasecmp(a->label.text, b->label.text) == 0)
                return fail(error, in_file(path),
                            "the labels '%.80s' and '%.80s' differ only in case; list the classes in data.classes, "
                            "with these two together or apart",
                            a->label.text, b->label.text);
    return true;
}

bool classes_settle(struct classes *classes, const char *path, struct error *error) {
    for (struct class_label *entry = classes->labels; entry < classes->labels + classes->label_count; entry++) {
        if (!classes->chosen)
            entry->index = classes->count++;
        else if (entry->rows == 0)
            return fail(error, classes->chosen->place, "classes lists '%.80s', but no row of %s has that label",
                        entry->label.text ? entry->label.text : text_number(entry->label.number).text, path);
    }
    if (classes->count < 2)
        return fail(error, in_file(path), "all its rows have the same label, and classification needs two");
    return classes->chosen || cases_are_clear(classes, path, error);
}

size_t classes_find(const struct classes *classes, struct value label) {
    const struct class_label *known = find(classes, &label);
    return known ? known->index : NO_CLASS;
}

void classes_keep_row(struct rows *kept, size_t from, size_t index) {
    if (index == NO_CLASS)
        return;
    if (from != kept->count)
        memcpy(rows_at(kept, kept->count), rows_at(kept, from), rows_row_bytes(kept));
    const size_t at = ++kept->count * kept->width - 1;
    if (kept->pixels)
        ((uint8_t *)kept->values)[at] = (uint8_t)index;
    else
        ((double *)kept->values)[at] = (double)index;
}
