#include "analysis/axes.h"

#include <string.h>

struct axes axes_of(const struct job *job) {
    struct axes axes = {0};
    for (const struct model *model = job->models; model < job->models + job->model_count; model++)
        for (const struct setting *axis = model->axes; axis < model->axes + model->axis_count; axis++) {
            bool wanted = param_is_numeric(axis->param) &&
                          (axis < model->axes + AXIS_PARAMS || axis->listed || setting_has_formula(axis));
            for (size_t i = 0; i < axes.count; i++)
                wanted = wanted && strcmp(axes.names[i], axis->param->name) != 0;
            if (wanted && axes.count == JOB_AXES_MAX)
                die("JOB_AXES_MAX is too small");
            if (wanted)
                axes.names[axes.count++] = axis->param->name;
        }
    return axes;
}

bool axes_find(const struct model *model, const char *name, size_t *axis) {
    return model_find_axis(model, name, axis) && model_has_axis(model, *axis) &&
           (*axis != AXIS_D || model->axes[AXIS_D].values[0].number > 0);
}
