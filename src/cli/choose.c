#include "cli/choose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* An aligned report prints six digits of a setting. */
static constexpr double CLOSE_ENOUGH = 1e-5;

static constexpr int VALUES_LISTED = 12;

const struct model *choose_model(const struct job *job, const char *name, const char *file, struct error *error) {
    if (!name && job->model_count == 1)
        return job->models;
    const struct model *model = name ? job_model(job, name) : nullptr;
    if (model)
        return model;
    if (name)
        error_set(error, in_file(file), "has no model '%.80s'", name);
    else
        error_set(error, in_file(file), "--model is needed");
    const char **names = allocate(job->model_count, sizeof *names);
    for (size_t i = 0; i < job->model_count; i++)
        names[i] = job->models[i].name;
    text_suggest(error, name ? name : "", names, job->model_count);
    free(names);
    return nullptr;
}

/* Axes are chosen in order, so d and n are known before any formula needs them. */
static double value_at(const struct model *model, size_t axis, struct position position, size_t index) {
    position.at[axis] = index;
    return model_value(model, axis, &position);
}

static bool find_value(const struct model *model, size_t axis, const char *text, struct position *position) {
    const struct setting *setting = &model->axes[axis];
    const double wanted = formula_constant(text);
    double least = INFINITY;
    if (!isfinite(wanted)) {
        struct value formula = {.text = (char *)text, .formula = setting->values[setting->count - 1].formula};
        return setting_find(setting, &formula, &position->at[axis]);
    }
    for (size_t i = 0; param_is_numeric(setting->param) && i < setting->count; i++) {
        const double distance = fabs(value_at(model, axis, *position, i) - wanted);
        if (distance < least) {
            least = distance;
            position->at[axis] = i;
        }
    }
    return least <= (param_is_whole(setting->param) ? 0 : CLOSE_ENOUGH * wanted);
}

static bool choose_value(const struct model *model, size_t axis, const char *text, const char *file,
                         struct position *position, struct error *error) {
    const struct setting *setting = &model->axes[axis];
    const char *name = setting->param->name;
    if (text ? find_value(model, axis, text, position) : setting->count == 1)
        return true;
    if (text)
        error_set(error, in_file(file), "model '%s' has no %s = %.80s", model->name, name, text);
    else
        error_set(error, in_file(file), axis < AXIS_PARAMS ? "--%s is needed" : "--at %s=VALUE is needed", name);
    for (size_t i = 0; param_is_numeric(setting->param) && i < smaller(setting->count, VALUES_LISTED); i++)
        error_append(error, "%s%.12g", i ? ", " : "; choose from ", value_at(model, axis, *position, i));
    error_append(error, "%s", setting->count > VALUES_LISTED ? ", ..." : "");
    return false;
}

bool choose_cell(const struct model *model, char *const *choices, size_t count, const char *file,
                 struct position *position, struct error *error) {
    const char *texts[AXES_MAX] = {0}, *names[AXES_MAX] = {0};
    for (size_t axis = 0; axis < model->axis_count; axis++)
        names[axis] = model->axes[axis].param->name;
    for (size_t i = 0, axis = 0; i < count; i++) {
        const size_t length = strcspn(choices[i], "=");
        char *name = text_format("%.*s", (int)length, choices[i]);
        const bool known = model_find_axis(model, name, &axis);
        if (known) {
            texts[axis] = choices[i] + length + 1;
        } else {
            error_set(error, in_file(file), "model '%s' has no axis '%.80s'", model->name, name);
            text_suggest(error, name, names, model->axis_count);
        }
        free(name);
        if (!known)
            return false;
    }
    *position = (struct position){{0}};
    for (size_t axis = 0; axis < model->axis_count; axis++)
        if (!choose_value(model, axis, texts[axis], file, position, error))
            return false;
    return true;
}
