#include "models/model.h"

#include <stdlib.h>
#include <string.h>

void model_clear(struct model *model) {
    free(model->name);
    for (size_t axis = 0; axis < AXES_MAX; axis++)
        setting_clear(&model->axes[axis]);
}

size_t model_stride(const struct model *model, size_t axis) {
    size_t stride = 1;
    while (++axis < model->axis_count)
        stride *= model->axes[axis].count;
    return stride;
}

size_t model_cells(const struct model *model) { return model->axes[AXIS_D].count * model_stride(model, AXIS_D); }

struct position model_position(const struct model *model, size_t cell) {
    struct position position = {{0}};
    for (size_t axis = model->axis_count; axis-- > 0; cell /= model->axes[axis].count)
        position.at[axis] = cell % model->axes[axis].count;
    return position;
}

size_t model_cell(const struct model *model, const struct position *position) {
    size_t cell = 0;
    for (size_t axis = 0; axis < model->axis_count; axis++)
        cell = cell * model->axes[axis].count + position->at[axis];
    return cell;
}

double model_value(const struct model *model, size_t axis, const struct position *position) {
    return setting_at(&model->axes[axis], position->at[axis], model->axes[AXIS_N].values[position->at[AXIS_N]].number,
                      model->axes[AXIS_D].values[position->at[AXIS_D]].number);
}

struct space model_space(const struct model *model, const struct position *position) {
    return (struct space){(size_t)model_value(model, AXIS_D, position),
                          model->has_manifold ? (size_t)model_value(model, model->axis_count - 1, position) : 0};
}

struct kernel model_kernel(const struct model *model, const struct position *position, double n) {
    struct kernel kernel = {.type = model->kind.kernel, .n = n, .d = model_value(model, AXIS_D, position)};
    for (size_t axis = AXIS_PARAMS; axis < model_own_axes(model); axis++)
        if (param_is_numeric(model->axes[axis].param))
            kernel.params[axis - AXIS_PARAMS] = setting_at(&model->axes[axis], position->at[axis], n, kernel.d);
        else
            kernel.formula = model->axes[axis].values[0].formula;
    return kernel;
}

bool model_kernel_uses_n(const struct model *model) {
    for (size_t axis = AXIS_PARAMS; axis < model->axis_count; axis++)
        if (setting_uses(&model->axes[axis], "n"))
            return true;
    return false;
}

bool model_kernel_follows_n(const struct model *model, const struct position *position) {
    for (size_t axis = AXIS_PARAMS; axis < model->axis_count; axis++) {
        const struct formula *formula = model->axes[axis].values[position->at[axis]].formula;
        if (formula && formula_uses(formula, "n"))
            return true;
    }
    return false;
}

size_t model_kernels(const struct model *model) {
    return model->axes[AXIS_D].count * (model_kernel_uses_n(model) ? model->axes[AXIS_N].count : 1) *
           model_stride(model, AXIS_RIDGE);
}

bool model_find_axis(const struct model *model, const char *name, size_t *axis) {
    for (*axis = 0; *axis < model->axis_count; ++*axis)
        if (strcmp(model->axes[*axis].param->name, name) == 0)
            return true;
    return false;
}

size_t model_fits(const struct model *model) { return model_cells(model) / model->axes[AXIS_NOISE].count; }

size_t model_fit_of(const struct model *model, size_t cell) {
    const size_t inner = model_stride(model, AXIS_NOISE);
    return cell / model_stride(model, AXIS_N) * inner + cell % inner;
}

size_t model_cell_of(const struct model *model, size_t fit, size_t noise) {
    const size_t inner = model_stride(model, AXIS_NOISE);
    return fit / inner * model_stride(model, AXIS_N) + noise * inner + fit % inner;
}

bool model_has_noise(const struct model *model) {
    const struct setting *noise = &model->axes[AXIS_NOISE];
    return noise->values[noise->count - 1].number > 0;
}
