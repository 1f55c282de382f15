#include "models/method.h"

const struct method *const methods[] = {&method_kernel, &method_polynomial,      &method_random_features,
                                        &method_knn,    &method_nadaraya_watson, nullptr};

struct position task_position(const struct task *task, size_t index) {
    return model_position(task->model, model_cell_of(task->model, task->fits[index], 0));
}

double task_largest(const struct task *task, size_t axis) {
    const struct position last = task_position(task, task->fit_count - 1);
    return model_value(task->model, axis, &last);
}

bool method_check_points(const struct study *study, const struct model *model, struct error *error) {
    return study->data.source->support != SUPPORT_FEATURES ||
           fail(error, model->place,
                "model '%s': a spectrum is that of the linear kernel, so use method: kernel with kernel: linear",
                model->name);
}
