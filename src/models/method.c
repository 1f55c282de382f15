#include "models/method.h"

extern const struct method method_kernel, method_polynomial, method_random_features;

const struct method *const methods[] = {&method_kernel, &method_polynomial, &method_random_features, NULL};

double task_largest(const struct task *task, size_t axis) {
    const struct model *model = task->model;
    const struct position last = model_position(model, model_cell_of(model, task->fits[task->fit_count - 1], 0));
    return model_value(model, axis, &last);
}
