/* From a YAML document to a job. */
#include "job/job.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "job/settings.h"

static constexpr double CELLS_MAX = 1e8;
static constexpr double RECORDS_MAX = 4e9;
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static constexpr int FILE_BYTES_MAX = 10000000;
static constexpr int MODEL_NAME_MAX = 200;
enum { SEED, TRIALS, NOISE_DRAWS, TOLERANCE, INIT_DRAWS };

const struct param job_params[] = {
    [SEED] = {"seed", PARAM_WHOLE, .help = "of all random numbers", .fallback = "1", .most = 0x1p53 - 1},
    [TRIALS] = {"trials", PARAM_COUNT, .help = "independent training sets", .fallback = "16", .most = 1e9},
    [NOISE_DRAWS] = {"noise_draws", PARAM_COUNT, .help = "draws of label noise in each trial, or exact",
                     .fallback = "16", .most = 1e5},
    [TOLERANCE] = {"tolerance", PARAM_POSITIVE, .help = "relative numerical error allowed in a trial's excess risk",
                   .fallback = "1e-3", .most = 0.5},
    [INIT_DRAWS] = {"init_draws", PARAM_COUNT, .help = "draws of a method's own randomness in each trial",
                    .fallback = "1", .most = 1e5},
    {0},
};

const struct param grid_params[] = {
    [AXIS_D] = {"d", PARAM_COUNT, .help = "dimension of the inputs; for files, principal components to keep",
                .most = 1e6},
    [AXIS_N] = {"n", PARAM_COUNT, .help = "training points", .required = true, .most = 1e12},
    [AXIS_NOISE] = {"noise", PARAM_NONNEGATIVE,
                    .help = "standard deviation of the label noise, or share of flipped labels", .fallback = "0"},
    [AXIS_RIDGE] = {"ridge", PARAM_NONNEGATIVE, .help = "added to the diagonal; not multiplied by n", .fallback = "0"},
    {0},
};

static bool read_study(const struct node *root, struct study *study, struct error *error) {
    struct names keys = {3, {"data", "grid", "models"}};
    names_add_params(&keys, job_params);
    if (!read_keys(root, "the job", &keys, error))
        return false;
    const struct node *draws = node_get(root, "noise_draws");
    const bool exact = draws && strcmp(draws->text, "exact") == 0;
    if (draws && !exact && text_is_near(draws->text, "exact"))
        return fail(error, draws->place, "unknown noise_draws '%.80s'; did you mean 'exact'?", draws->text);
    double numbers[] = {[NOISE_DRAWS] = NOISE_EXACT, [TOLERANCE] = 0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!(exact && i == NOISE_DRAWS) && !read_number(root, "the job", &job_params[i], &numbers[i], error))
            return false;
    study->data.seed = (uint64_t)numbers[SEED];
    study->trials = (size_t)numbers[TRIALS];
    study->noise_draws = (size_t)numbers[NOISE_DRAWS];
    study->tolerance = numbers[TOLERANCE];
    return true;
}

const char *const task_names[] = {"regression", "classification"};

static void make_absolute(struct value *path, const char *job_path) {
    if (path->text[0] == '/')
        return;
    char *copy = text_copy(job_path), *folder = realpath(dirname(copy), nullptr), *relative = path->text;
    path->text = text_format("%s/%s", folder ? folder : ".", relative);
    free(relative);
    free(folder);
    free(copy);
}

static bool read_task(const struct node *map, struct data *data, struct error *error) {
    const struct node *node = node_get(map, "task");
    size_t chosen = data->source->classifies;
    const bool ok =
        !node || read_choice(node, "task", &(struct names){2, {task_names[0], task_names[1]}}, &chosen, error);
    data->classify = chosen;
    return ok;
}

static bool read_data(const struct node *root, struct job *job, struct error *error) {
    struct data *data = &job->study.data;
    const struct node *map = read_required(root, "data", "the job", error);
    const struct node *source = map ? read_required(map, "source", "data", error) : nullptr;
    struct names choices = {0}, keys = {2, {"source", "task"}};
    for (size_t i = 0; sources[i]; i++)
        names_add(&choices, sources[i]->name);
    size_t chosen = 0;
    if (!source || !read_choice(source, "source", &choices, &chosen, error))
        return false;
    data->source = sources[chosen];
    const struct param *params = data->source->params;
    names_add_params(&keys, params);
    if (!read_keys(map, "data", &keys, error) || !read_task(map, data, error))
        return false;
    for (size_t i = 0; params[i].name; i++) {
        struct setting *setting = &data->settings[i];
        if (!read_setting(map, "data", &params[i], params[i].axis ? FORM_AXIS : FORM_NUMBER, setting, error))
            return false;
        for (size_t k = 0; setting_is_path(setting) && k < setting->count; k++)
            make_absolute(&setting->values[k], job->path);
    }
    return true;
}

static bool check_grid_keys(const struct node *grid, const struct source *source, struct error *error) {
    struct names keys = {0};
    names_add_params(&keys, grid_params);
    if (!read_keys(grid, "grid", &keys, error))
        return false;
    const struct node *d = node_get(grid, "d");
    if (source_has_d(source))
        return read_required(grid, "d", "grid", error) != nullptr;
    return !d || source->support == SUPPORT_FILES ||
           fail(error, d->place, "a %s has as many dimensions as eigenvalues; remove grid.d", source->name);
}

static bool read_kind(const struct node *map, const char *what, struct model *model, struct error *error) {
    const struct method *method = model->method;
    struct names choices = {0};
    for (size_t i = 0; method->kind(i).name; i++)
        names_add(&choices, method->kind(i).name);
    size_t chosen = 0;
    if (method->kind_key && (!method->has_default_kind || node_get(map, method->kind_key))) {
        const struct node *node = read_required(map, method->kind_key, what, error);
        if (!node || !read_choice(node, method->kind_key, &choices, &chosen, error))
            return false;
    }
    model->kind = method->kind(chosen);
    return true;
}

/* Only kernels are iterated on. */
static bool read_solver(const struct node *map, struct model *model, struct error *error) {
    if (model->method->is_local)
        return true;
    const struct solver *const *offered = solvers + (model->kind.kernel ? 0 : STAGE_DENSE);
    struct names choices = {1, {"auto"}};
    for (size_t i = 0; offered[i]; i++)
        names_add(&choices, solver_names[offered[i]->code]);
    size_t chosen = 0;
    const struct node *node = node_get(map, "solver");
    if (node && !read_choice(node, "solver", &choices, &chosen, error))
        return false;
    model->solver = chosen ? offered[chosen - 1] : nullptr;
    return true;
}

static bool read_method(const struct node *map, const char *what, struct model *model, struct error *error) {
    struct names choices = {0};
    for (size_t i = 0; methods[i]; i++)
        names_add(&choices, methods[i]->name);
    size_t chosen = 0;
    const struct node *node = read_required(map, "method", what, error);
    if (!node || !read_choice(node, "method", &choices, &chosen, error))
        return false;
    model->method = methods[chosen];
    return read_kind(map, what, model, error) && read_solver(map, model, error);
}

/* A model's own replaces the job's. */
static bool read_init_draws(const struct node *root, const struct node *map, const char *what, struct model *model,
                            struct error *error) {
    const struct param *param = &job_params[INIT_DRAWS];
    double draws = 0;
    if (!read_number(root, "the job", param, &draws, error) ||
        (node_get(map, param->name) && !read_number(map, what, param, &draws, error)))
        return false;
    model->init_draws = model->method->weights ? (size_t)draws : 0;
    return true;
}

static bool check_model_keys(const struct node *map, const char *what, const struct model *model, struct error *error) {
    struct names keys = {1, {"method"}};
    if (model->method->kind_key)
        names_add(&keys, model->method->kind_key);
    if (!model->method->is_local) {
        names_add(&keys, "ridge");
        names_add(&keys, "solver");
    }
    if (model->method->weights)
        names_add(&keys, job_params[INIT_DRAWS].name);
    names_add_params(&keys, model->kind.params);
    return read_keys(map, what, &keys, error);
}

/* A method without a ridge has the default, which is then no axis of its results. */
static bool read_grid_axes(const struct node *map, const char *what, const struct node *grid, struct model *model,
                           struct error *error) {
    model->own_ridge = node_get(map, "ridge") != nullptr;
    for (size_t axis = 0; axis < AXIS_PARAMS; axis++) {
        const enum form form = axis == AXIS_RIDGE ? FORM_FORMULA_AXIS : FORM_AXIS;
        if (!read_setting(grid, "grid", &grid_params[axis], form, &model->axes[axis], error))
            return false;
    }
    if (model->own_ridge || model->method->is_local) {
        setting_clear(&model->axes[AXIS_RIDGE]);
        if (!read_setting(map, what, &grid_params[AXIS_RIDGE], FORM_FORMULA_AXIS, &model->axes[AXIS_RIDGE], error))
            return false;
    }
    for (size_t axis = 0; axis < AXIS_PARAMS; axis++)
        model->axes[axis].listed = axis != AXIS_RIDGE || !model->method->is_local;
    model->axis_count = AXIS_PARAMS;
    return true;
}

/* A parameter that is left out and has no default makes no axis. */
static bool add_axis(const struct node *map, const char *what, const struct param *param, enum form form,
                     struct model *model, struct error *error) {
    struct setting *axis = &model->axes[model->axis_count];
    const bool ok = read_setting(map, what, param, form, axis, error);
    model->axis_count += axis->count > 0;
    return ok;
}

static bool read_axes(const struct node *root, const struct data *data, const struct node *map, const char *what,
                      struct model *model, struct error *error) {
    bool ok =
        check_model_keys(map, what, model, error) && read_grid_axes(map, what, node_get(root, "grid"), model, error);
    for (const struct param *param = model->kind.params; ok && param->name; param++)
        ok = add_axis(map, what, param, FORM_FORMULA_AXIS, model, error);
    const struct setting *manifolds = data_manifolds(data);
    model->has_manifold = manifolds != nullptr;
    return ok && (!manifolds || add_axis(node_get(root, "data"), "data", manifolds->param, FORM_AXIS, model, error));
}

static bool read_model(const struct node *root, const struct data *data, const struct node *key, const struct node *map,
                       struct model *model, struct error *error) {
    const char *name = model->name = text_copy(key->text);
    model->place = key->place;
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789-_")] || strlen(name) > MODEL_NAME_MAX)
        return fail(error, key->place,
                    "'%.80s' cannot name a model: use a letter, then up to %d letters, digits, - and _", name,
                    MODEL_NAME_MAX - 1);
    char *what = text_format("model '%s'", name);
    const bool ok = read_method(map, what, model, error) && read_axes(root, data, map, what, model, error) &&
                    read_init_draws(root, map, what, model, error);
    free(what);
    return ok;
}

static bool read_models(const struct node *root, struct job *job, struct error *error) {
    const struct node *grid = read_required(root, "grid", "the job", error);
    if (!grid || !check_grid_keys(grid, job->study.data.source, error))
        return false;
    const struct node *map = read_required(root, "models", "the job", error);
    if (!map)
        return false;
    if (map->kind != NODE_MAP || map->count == 0)
        return fail(error, map->place,
                    "models must map names to models, as in 'mine: {method: kernel, kernel: laplace}'");
    job->models = allocate(map->count / 2, sizeof *job->models);
    double cells = 0;
    for (size_t i = 0; i < map->count; i += 2) {
        struct model *model = &job->models[job->model_count++];
        if (!read_model(root, &job->study.data, map->items[i], map->items[i + 1], model, error))
            return false;
        double own = 1;
        for (size_t axis = 0; axis < model->axis_count; axis++)
            own *= (double)larger(model->axes[axis].count, 1);
        cells += own;
        if (cells > CELLS_MAX)
            return fail(error, grid->place, "the grid has at least %.3g cells; the limit is %.0e", cells, CELLS_MAX);
    }
    const struct setting *d = &job->models[0].axes[AXIS_D];
    if (job->study.data.source->support == SUPPORT_FILES && d->count) {
        job->study.data.components = (size_t)d->values[d->count - 1].number;
        job->study.data.components_place = d->place;
    }
    const double records = cells * (double)job->study.trials;
    return records <= RECORDS_MAX ||
           fail(error, grid->place, "cells times trials make %.3g records; the limit is %.0e", records, RECORDS_MAX);
}

struct job *job_read(const char *text, size_t size, const char *name, char *const *overrides, size_t override_count,
                     struct error *error) {
    struct job *job = allocate(1, sizeof *job);
    job->path = text_copy(name);
    struct document document;
    bool ok = document_parse(&document, text, size, job->path, error);
    if (ok && document.root->kind != NODE_MAP)
        ok = fail(error, document.root->place, "not a job: expected the keys data, grid and models");
    for (size_t i = 0; ok && i < override_count; i++)
        ok = document_set(&document, overrides[i], error);
    ok = ok && read_study(document.root, &job->study, error) && read_data(document.root, job, error) &&
         read_models(document.root, job, error);
    document_clear(&document);
    if (ok)
        return job;
    job_free(job);
    return nullptr;
}

struct job *job_parse(const char *text, const char *name, struct error *error) {
    return job_read(text, strlen(text), name, nullptr, 0, error);
}

struct job *job_load(const char *path, char *const *overrides, size_t override_count, struct error *error) {
    char *text = nullptr;
    size_t size = 0;
    if (!text_read_file(path, FILE_BYTES_MAX, &text, &size, error))
        return nullptr;
    struct job *job = job_read(text, size, path, overrides, override_count, error);
    free(text);
    return job;
}

bool job_adopt_summary(struct job *job, const struct data_summary *summary, struct error *error) {
    struct data *data = &job->study.data;
    if (summary->test_points == 0 || (data->source->support == SUPPORT_FILES) != (summary->inputs > 0) ||
        (data->classify ? summary->classes < 2 || summary->classes > CLASSES_MAX : summary->classes != 0))
        return fail(error, in_file(job->path), "the description of the data does not fit the job");
    data->summary = *summary;
    for (size_t i = 0; !source_has_d(data->source) && !data->components && i < job->model_count; i++) {
        struct setting *d = &job->models[i].axes[AXIS_D];
        setting_clear(d);
        d->values = allocate(1, sizeof *d->values);
        d->values[d->count++].number = (double)summary->inputs;
    }
    return true;
}

bool job_open_data(struct job *job, struct error *error) {
    struct data *data = &job->study.data;
    return data_open(data, error) && job_adopt_summary(job, &data->summary, error);
}

bool job_open_data_shared(struct job *job, MPI_Comm comm, struct error *error) {
    struct data *data = &job->study.data;
    return data_open_shared(data, comm, error) && job_adopt_summary(job, &data->summary, error);
}

void job_free(struct job *job) {
    if (!job)
        return;
    for (size_t i = 0; i < job->model_count; i++)
        model_clear(&job->models[i]);
    free(job->models);
    for (size_t i = 0; job->estimates && i < job->model_count; i++)
        free(job->estimates[i].values);
    free(job->estimates);
    data_clear(&job->study.data);
    free(job->path);
    free(job);
}

const struct model *job_model(const struct job *job, const char *name) {
    for (size_t i = 0; i < job->model_count; i++)
        if (strcmp(job->models[i].name, name) == 0)
            return &job->models[i];
    return nullptr;
}
