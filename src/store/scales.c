#include "store/scales.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

/* Records. Readers go through the trials first, so they would read a large chunk many times over. */
static constexpr int CHUNK_MIN = 48;
static constexpr int CHUNK_MAX = 1024;

/* The length of the fewest equal pieces of at most `most`. */
static size_t piece_of(size_t count, size_t most) {
    const size_t pieces = larger((count + most - 1) / most, 1);
    return larger((count + pieces - 1) / pieces, 1);
}

static void add_axis(struct shape *shape, const char *name, size_t size) {
    shape->names[shape->rank] = name;
    shape->sizes[shape->rank++] = size;
}

static void add_setting(struct shape *shape, const struct setting *setting) {
    if (setting->listed)
        add_axis(shape, setting->param->name, setting->count);
}

struct shape shape_of_records(const struct job *job, const struct model *model) {
    struct shape shape = {0};
    for (size_t axis = 0; axis < model->axis_count; axis++)
        add_setting(&shape, &model->axes[axis]);
    add_axis(&shape, "trial", job->study.trials);
    const size_t together = model->axes[AXIS_NOISE].count * model->axes[AXIS_RIDGE].count;
    if (model->method->is_local || together < CHUNK_MIN || together <= job->study.trials)
        return shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.chunk[axis] = 1;
    shape.chunk[AXIS_RIDGE] = piece_of(shape.sizes[AXIS_RIDGE], CHUNK_MAX);
    shape.chunk[AXIS_NOISE] = piece_of(shape.sizes[AXIS_NOISE], CHUNK_MAX / shape.chunk[AXIS_RIDGE]);
    return shape;
}

struct shape shape_of_points(const struct job *job, const struct model *model, bool by_class) {
    struct shape shape = {0};
    for (size_t axis = 0; axis < model->axis_count; axis++)
        if (axis != AXIS_NOISE)
            add_setting(&shape, &model->axes[axis]);
    add_axis(&shape, "trial", job->study.trials);
    if (job->study.data.classify)
        add_setting(&shape, &model->axes[AXIS_NOISE]);
    if (by_class && job->study.data.summary.classes > 2)
        add_axis(&shape, "class", job->study.data.summary.classes);
    add_axis(&shape, "test_point", job->study.data.summary.test_points);
    return shape;
}

static bool write_scale(hid_t group, const char *name, hid_t type, size_t count, const void *values) {
    if (!hdf_write_array(group, name, type, 1, &(hsize_t){count}, values))
        return false;
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    const bool ok = H5DSset_scale(dataset, name) >= 0;
    hdf_close(dataset);
    return ok;
}

static bool write_indices(hid_t group, const char *name, size_t count) {
    int64_t *indices = allocate(count, sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (int64_t)i;
    const bool ok = write_scale(group, name, H5T_NATIVE_INT64, count, indices);
    free(indices);
    return ok;
}

static bool write_numbers(hid_t group, const struct setting *setting) {
    const bool whole = param_is_whole(setting->param);
    union {
        double real;
        int64_t whole;
    } *numbers = allocate(setting->count, sizeof *numbers);
    for (size_t i = 0; i < setting->count; i++)
        if (whole)
            numbers[i].whole = (int64_t)setting->values[i].number;
        else
            numbers[i].real = setting->values[i].number;
    const bool ok =
        write_scale(group, setting->param->name, whole ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE, setting->count, numbers);
    free(numbers);
    return ok;
}

static bool write_texts(hid_t group, const struct setting *setting) {
    char **texts = allocate(setting->count, sizeof *texts);
    for (size_t i = 0; i < setting->count; i++)
        texts[i] =
            text_copy(setting->values[i].text ? setting->values[i].text : text_number(setting->values[i].number).text);
    const hid_t type = hdf_text_type();
    const bool ok = write_scale(group, setting->param->name, type, setting->count, texts);
    hdf_close(type);
    for (size_t i = 0; i < setting->count; i++)
        free(texts[i]);
    free(texts);
    return ok;
}

/* NAME_value over (d, n), and over the parameter's own axis if it has one. */
static bool write_formula_values(hid_t group, const struct model *model, const struct setting *setting) {
    const struct setting *ds = &model->axes[AXIS_D], *ns = &model->axes[AXIS_N];
    struct shape shape = {0};
    add_setting(&shape, ds);
    add_setting(&shape, ns);
    add_setting(&shape, setting);
    const size_t count = ds->count * ns->count * setting->count;
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const size_t pair = i / setting->count;
        values[i] = setting_at(setting, i % setting->count, ns->values[pair % ns->count].number,
                               ds->values[pair / ns->count].number);
    }
    char *name = text_format("%s_value", setting->param->name);
    struct array array;
    const bool ok = array_create(&array, group, name, H5T_NATIVE_DOUBLE, &shape, &(double){NAN}) &&
                    array_write(&array, 0, count, values);
    array_close(&array);
    free(name);
    free(values);
    return ok;
}

static bool write_setting(hid_t group, const struct model *model, const struct setting *setting) {
    const bool formula = setting_has_formula(setting);
    bool ok = true;
    if (setting->listed)
        ok = formula ? write_texts(group, setting) : write_numbers(group, setting);
    else if (setting_text(setting))
        ok = hdf_put_text(group, setting->param->name, setting_text(setting));
    else
        ok = hdf_put(group, setting->param->name, H5T_NATIVE_DOUBLE, 0, &setting->values[0].number);
    return ok && (!formula || !param_is_numeric(setting->param) || write_formula_values(group, model, setting));
}

bool scales_write(hid_t group, const struct job *job, const struct model *model) {
    bool ok = write_indices(group, "trial", job->study.trials) &&
              write_indices(group, "test_point", job->study.data.summary.test_points) &&
              (job->study.data.summary.classes <= 2 || write_indices(group, "class", job->study.data.summary.classes));
    for (size_t axis = 0; ok && axis < model->axis_count; axis++)
        ok = !model_has_axis(model, axis) || write_setting(group, model, &model->axes[axis]);
    return ok;
}
