/* A job back to YAML. */
#include <stdio.h>
#include <yaml.h>

#include "base/text.h"
#include "job/job.h"

static int text_node(yaml_document_t *document, const char *text, yaml_scalar_style_t style) {
    return yaml_document_add_scalar(document, nullptr, (const yaml_char_t *)text, -1, style);
}

static void put(yaml_document_t *document, int map, const char *key, int value) {
    const yaml_scalar_style_t style =
        strcmp(key, "null") == 0 ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    yaml_document_append_mapping_pair(document, map, text_node(document, key, style), value);
}

static void put_word(yaml_document_t *document, int map, const char *key, const char *word) {
    put(document, map, key, text_node(document, word, YAML_ANY_SCALAR_STYLE));
}

static int put_map(yaml_document_t *document, int parent, const char *key) {
    const int map = yaml_document_add_mapping(document, nullptr, YAML_BLOCK_MAPPING_STYLE);
    put(document, parent, key, map);
    return map;
}

static int value_node(yaml_document_t *document, const struct value *value) {
    if (!value->text)
        return text_node(document, text_number(value->number).text, YAML_ANY_SCALAR_STYLE);
    const int node = text_node(document, value->text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    if (!node)
        die("%s: a name or path must be UTF-8", value->text);
    return node;
}

static int groups_node(yaml_document_t *document, const struct setting *setting) {
    const int list = yaml_document_add_sequence(document, nullptr, YAML_FLOW_SEQUENCE_STYLE);
    int group = 0;
    for (size_t i = 0; i < setting->count; i++) {
        if (i == 0 || setting->values[i].number != setting->values[i - 1].number) {
            group = yaml_document_add_sequence(document, nullptr, YAML_FLOW_SEQUENCE_STYLE);
            yaml_document_append_sequence_item(document, list, group);
        }
        yaml_document_append_sequence_item(document, group, value_node(document, &setting->values[i]));
    }
    return list;
}

static void put_setting(yaml_document_t *document, int map, const struct setting *setting) {
    if (setting->count == 0)
        return;
    const int node = setting->param->type == PARAM_GROUPS ? groups_node(document, setting)
                     : setting->listed ? yaml_document_add_sequence(document, nullptr, YAML_FLOW_SEQUENCE_STYLE)
                                       : value_node(document, setting->values);
    for (size_t i = 0; setting->listed && i < setting->count; i++)
        yaml_document_append_sequence_item(document, node, value_node(document, &setting->values[i]));
    put(document, map, setting->param->name, node);
}

static void put_study(yaml_document_t *document, int root, const struct study *study) {
    put_word(document, root, "seed", text_number((double)study->data.seed).text);
    put_word(document, root, "trials", text_number((double)study->trials).text);
    put_word(document, root, "noise_draws",
             study->noise_draws == NOISE_EXACT ? "exact" : text_number((double)study->noise_draws).text);
    put_word(document, root, "tolerance", text_number(study->tolerance).text);
    const int data = put_map(document, root, "data");
    put_word(document, data, "source", study->data.source->name);
    put_word(document, data, "task", task_names[study->data.classify]);
    for (size_t i = 0; study->data.source->params[i].name; i++)
        put_setting(document, data, &study->data.settings[i]);
}

static void put_models(yaml_document_t *document, int root, const struct job *job) {
    const int grid = put_map(document, root, "grid"), models = put_map(document, root, "models");
    const struct data *data = &job->study.data;
    for (size_t axis = source_has_d(data->source) || data->components ? AXIS_D : AXIS_N; axis < AXIS_RIDGE; axis++)
        put_setting(document, grid, &job->models[0].axes[axis]);
    bool grid_has_ridge = false;
    for (const struct model *model = job->models; model < job->models + job->model_count; model++) {
        if (!model->own_ridge && !model->method->is_local && !grid_has_ridge) {
            put_setting(document, grid, &model->axes[AXIS_RIDGE]);
            grid_has_ridge = true;
        }
        const int map = put_map(document, models, model->name);
        put_word(document, map, "method", model->method->name);
        if (model->method->kind_key)
            put_word(document, map, model->method->kind_key, model->kind.name);
        if (model->init_draws)
            put_word(document, map, "init_draws", text_number((double)model->init_draws).text);
        if (!model->method->is_local)
            put_word(document, map, "solver", model->solver ? solver_names[model->solver->code] : "auto");
        for (size_t axis = model->own_ridge ? AXIS_RIDGE : AXIS_PARAMS; axis < model_own_axes(model); axis++)
            put_setting(document, map, &model->axes[axis]);
    }
}

char *job_text(const struct job *job) {
    yaml_document_t document;
    yaml_document_initialize(&document, nullptr, nullptr, nullptr, true, true);
    const int root = yaml_document_add_mapping(&document, nullptr, YAML_BLOCK_MAPPING_STYLE);
    put_study(&document, root, &job->study);
    put_models(&document, root, job);

    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    yaml_emitter_t emitter;
    if (!stream || !yaml_emitter_initialize(&emitter))
        die("out of memory");
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, true);
    if (!yaml_emitter_dump(&emitter, &document) || fclose(stream) != 0) /* the dump frees the document */
        die("out of memory");
    yaml_emitter_delete(&emitter);
    return text;
}
