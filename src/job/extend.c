/* Whether an edited job can keep the results of an earlier one. */
#include <string.h>

#include "base/text.h"
#include "job/job.h"

static bool differs(struct error *error, const char *key, const char *old) {
    error_append(error, "its %s is %.200s", key, old);
    return false;
}

static bool covers(const struct setting *setting, const struct setting *old, struct error *error) {
    for (size_t i = 0, unused = 0; i < old->count; i++) {
        const struct value *value = &old->values[i];
        if (!setting_find(setting, value, &unused)) {
            error_append(error, "it has %s = %.200s", old->param->name,
                         value->text ? value->text : text_number(value->number).text);
            return false;
        }
    }
    return true;
}

/* Files are known by their numbers, so they may be moved or saved in another way. */
static bool same_data(const struct data *data, const struct data *old, struct error *error) {
    if (data->source != old->source)
        return differs(error, "source", old->source->name);
    if (data->seed != old->seed)
        return differs(error, "seed", text_number((double)old->seed).text);
    if (data->classify != old->classify)
        return differs(error, "task", task_names[old->classify]);
    if (!data->components != !old->components)
        return differs(error, "grid.d", old->components ? "set, for principal components" : "not set");
    if (data_manifolds(data) && !data_manifolds(old))
        return differs(error, "manifold_d", "not set");
    for (size_t i = 0; data->source->support != SUPPORT_FILES && data->source->params[i].name; i++) {
        const struct setting *setting = &data->settings[i], *before = &old->settings[i];
        if (!setting_is_path(before) && !covers(setting, before, error))
            return false;
        if (setting_has_formula(setting) && !setting_has_formula(before))
            return differs(error, setting->param->name, before->count ? "a file" : "not set");
    }
    if (memcmp(&data->summary, &old->summary, sizeof data->summary) == 0)
        return true;
    error_append(error, data->source->support == SUPPORT_FILES ? "it was computed from other training or test rows"
                                                               : "it was computed from other data");
    return false;
}

static bool model_extends(const struct model *model, const struct model *old, struct error *error) {
    if (!model) {
        error_append(error, "it has a model '%s'", old->name);
        return false;
    }
    bool ok =
        (model->method == old->method || differs(error, "method", old->method->name)) &&
        (strcmp(model->kind.name, old->kind.name) == 0 || differs(error, old->method->kind_key, old->kind.name)) &&
        (model->init_draws == old->init_draws ||
         differs(error, "init_draws", text_number((double)old->init_draws).text));
    if (ok && model->axis_count != old->axis_count)
        ok = differs(error, model->kind.params->name, old->axis_count > model->axis_count ? "set" : "not set");
    for (size_t axis = 0; ok && axis < old->axis_count; axis++)
        ok = covers(&model->axes[axis], &old->axes[axis], error);
    if (!ok)
        error_append(error, " in model '%s'", old->name);
    return ok;
}

bool job_extends(const struct job *job, const struct job *old, struct error *error) {
    const size_t draws = old->study.noise_draws;
    if (!same_data(&job->study.data, &old->study.data, error))
        return false;
    if (job->study.noise_draws != draws)
        return differs(error, "noise_draws", draws == NOISE_EXACT ? "exact" : text_number((double)draws).text);
    if (job->study.trials < old->study.trials) {
        error_append(error, "it has %zu trials", old->study.trials);
        return false;
    }
    for (size_t i = 0; i < old->model_count; i++)
        if (!model_extends(job_model(job, old->models[i].name), &old->models[i], error))
            return false;
    return true;
}

size_t job_map_cell(const struct model *old, const struct model *model, size_t cell) {
    struct position position = model_position(old, cell);
    for (size_t axis = 0; axis < old->axis_count; axis++)
        setting_find(&model->axes[axis], &old->axes[axis].values[position.at[axis]], &position.at[axis]);
    return model_cell(model, &position);
}
