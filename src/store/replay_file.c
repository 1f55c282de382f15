#include "store/replay_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hdf.h"
#include "base/memory.h"
#include "store/store.h"

#define FORMAT_NAME "tempered replay"

bool replay_file_check(const struct output *output, struct error *error) {
    if (!output_exists(output))
        return true;
    const hid_t file = hdf_open(output->path);
    char *format = hdf_get_text(file, "format");
    const bool ours = format && strcmp(format, FORMAT_NAME) == 0;
    free(format);
    hdf_close(file);
    return ours || fail(error, in_file(output->path), "exists and is not a replay; name another file with -o");
}

struct writer {
    hid_t file;
    const struct study *study;
    const struct labels *labels;
    struct space space;
    size_t n, level, trial;
};

/* Points of `width` coordinates, each followed by `extra` numbers that stay as they are. */
static bool put_points(const struct writer *writer, const char *name, const double *rows, size_t count, size_t width,
                       size_t extra) {
    const size_t d = writer->space.manifold ? writer->space.d : width;
    double *points = data_rotate(&writer->study->data, writer->space, rows, count, width, width + extra),
           *whole = allocate_doubles(count * (d + extra), name);
    for (size_t i = 0; i < count; i++) {
        memcpy(whole + i * (d + extra), points + i * d, d * sizeof *whole);
        memcpy(whole + i * (d + extra) + d, rows + i * (width + extra) + width, extra * sizeof *whole);
    }
    const bool ok =
        hdf_write_array(writer->file, name, H5T_NATIVE_DOUBLE, 2, (const hsize_t[]){count, d + extra}, whole);
    free(whole);
    free(points);
    return ok;
}

/* Over the rows, the draws unless it is `clean`, and the classes if there are over two. The code of a class is whole.
 */
static bool put_decoded(const struct writer *writer, const char *name, const double *const *columns, size_t rows,
                        bool clean, bool is_label) {
    const struct labels *labels = writer->labels;
    const size_t draws = clean ? 1 : writer->study->noise_draws, outputs = labels->outputs;
    double *values = allocate_doubles(rows * (draws + 1) * outputs, name), *decoded = values + rows * draws * outputs;
    for (size_t draw = 0; draw < draws; draw++) {
        labels_decode(labels, columns, rows, writer->level, clean ? LABELS_CLEAN : draw, decoded);
        for (size_t at = 0; at < rows * outputs; at++)
            values[(at % rows * draws + draw) * outputs + at / rows] =
                is_label && labels->classes ? round(decoded[at]) + 0.0 : decoded[at];
    }
    const bool ok = hdf_write_array(writer->file, name, H5T_NATIVE_DOUBLE, 1 + !clean + (outputs > 1),
                                    (const hsize_t[]){rows, clean ? outputs : draws, outputs}, values);
    free(values);
    return ok;
}

static bool put_training(const struct writer *writer) {
    const struct labels *labels = writer->labels;
    const size_t n = writer->n;
    struct sample train = data_train(&writer->study->data, writer->space, writer->trial, n);
    double *values = allocate_doubles(n * labels->width, "labels");
    const double **columns = allocate(labels->width, sizeof *columns);
    for (size_t i = 0; i < n; i++)
        labels_fill_row(labels, writer->trial, i, train.y[i], values + i, n);
    for (size_t c = 0; c < labels->width; c++)
        columns[c] = values + c * n;
    const bool ok = put_points(writer, "x", train.x, n, train.d, 0) &&
                    put_decoded(writer, "y_clean", columns, n, true, true) &&
                    put_decoded(writer, "y", columns, n, false, true);
    free(columns);
    free(values);
    sample_clear(&train);
    return ok;
}

static bool put_test(const struct writer *writer) {
    const struct sample *test = data_whole_test(&writer->study->data, writer->space, writer->n);
    return put_points(writer, "x_test", test->x, test->count, test->d, 0) &&
           put_decoded(writer, "y_test", writer->labels->targets, test->count, true, true);
}

static bool put_predictions(const struct writer *writer, const struct outcome *outcome) {
    const size_t m = writer->labels->test_count;
    const double **columns = allocate(outcome->width, sizeof *columns);
    for (size_t c = 0; c < outcome->width; c++)
        columns[c] = outcome->columns[c].prediction;
    const bool ok = put_decoded(writer, "prediction_clean", columns, m, true, false) &&
                    put_decoded(writer, "prediction", columns, m, false, false);
    free(columns);
    return ok;
}

static bool put_weights(const struct writer *writer, const struct model *model, const struct position *position) {
    const struct data *data = &writer->study->data;
    if (!model->method->weights)
        return true;
    const struct kernel settings = model_kernel(model, position, (double)writer->n);
    const size_t d = data_width(data, writer->space, writer->n),
                 count = (size_t)model->method->features(model, &settings, data->source, d).count;
    double *weights =
        model->method->weights(model, &settings, (struct stream){data->seed, PURPOSE_INIT, d, writer->trial}, 0);
    const bool ok = put_points(writer, "weights", weights, count, d, 1);
    free(weights);
    return ok;
}

static bool put_settings(hid_t file, const struct position *position, const struct outcome *outcome,
                         const struct record *record) {
    const struct model *model = outcome->model;
    bool ok = hdf_put_text(file, "format", FORMAT_NAME) && hdf_put_text(file, "model", model->name) &&
              store_put_method(file, model) && hdf_put_text(file, "status", status_names[record->status]) &&
              hdf_put(file, "trial", H5T_NATIVE_UINT64, 0, &(uint64_t){outcome->trial});
    for (size_t axis = 0; ok && axis < model->axis_count; axis++) {
        const struct setting *setting = &model->axes[axis];
        if (!model_has_axis(model, axis))
            continue;
        ok = param_is_numeric(setting->param) ? hdf_put(file, setting->param->name, H5T_NATIVE_DOUBLE, 0,
                                                        &(double){model_value(model, axis, position)})
                                              : hdf_put_text(file, setting->param->name, setting_text(setting));
    }
    return ok;
}

bool replay_file_write(const struct output *output, const struct study *study, const struct position *position,
                       const struct outcome *outcome, struct error *error) {
    const struct model *model = outcome->model;
    const struct record *record = &outcome->records[position->at[AXIS_NOISE]];
    const hid_t file = hdf_create(output->temporary);
    const struct writer writer = {file,
                                  study,
                                  outcome->labels,
                                  model_space(model, position),
                                  (size_t)model_value(model, AXIS_N, position),
                                  position->at[AXIS_NOISE],
                                  outcome->trial};
    const bool ok = put_settings(file, position, outcome, record) && put_training(&writer) && put_test(&writer) &&
                    put_weights(&writer, model, position) &&
                    (!record_has_figures(record) || put_predictions(&writer, outcome));
    return H5Fclose(file) >= 0 && ok ? output_publish(output, error) : output_failed(output, error);
}
