/* What can only be checked once the whole job and its data are known. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "job/job.h"

static bool check_formula(const struct model *model, const struct setting *setting, size_t index, struct error *error) {
    const struct setting *ds = &model->axes[AXIS_D], *ns = &model->axes[AXIS_N];
    if (ds->values[0].number == 0 && formula_uses(setting->values[index].formula, "d"))
        return fail(error, setting->place, "%s '%.200s' uses d, which a spectrum does not have", setting->param->name,
                    setting->values[index].text);
    for (size_t i = 0; i < ds->count * ns->count; i++) {
        const double d = ds->values[i / ns->count].number, n = ns->values[i % ns->count].number;
        const double number = setting_at(setting, index, n, d);
        char *objection = param_objection(setting->param, number);
        if (objection) {
            error_set(error, setting->place, "%s '%.200s' gives %s at n = %.0f, d = %.0f; it must be %s",
                      setting->param->name, setting->values[index].text,
                      isnan(number) ? "NaN" : text_number(number).text, n, d, objection);
            free(objection);
            return false;
        }
    }
    return true;
}

static bool check_model(const struct study *study, const struct model *model, struct error *error) {
    for (const struct setting *axis = model->axes; axis < model->axes + model->axis_count; axis++)
        for (size_t i = 0; param_is_numeric(axis->param) && i < axis->count; i++)
            if (axis->values[i].formula && !check_formula(model, axis, i, error))
                return false;
    return model->method->check(study, model, error);
}

bool job_check(const struct job *job, struct error *error) {
    const struct data *data = &job->study.data;
    const struct setting *grid = job->models[0].axes, *ns = &grid[AXIS_N];
    const size_t n = (size_t)ns->values[ns->count - 1].number;
    if (n > data->train_rows)
        return fail(error, ns->place, "n = %zu, but the data has only %zu training rows", n, data->train_rows);
    const struct setting *noise = &grid[AXIS_NOISE];
    if (data->classify && noise->values[noise->count - 1].number > 1)
        return fail(error, noise->place, "in classification noise is the share of flipped labels, from 0 to 1, not %g",
                    noise->values[noise->count - 1].number);
    if (data->source->check && !data->source->check(data, &grid[AXIS_D], n, job->study.trials, error))
        return false;
    for (size_t i = 0; i < job->model_count; i++)
        if (!check_model(&job->study, &job->models[i], error))
            return false;
    return true;
}
