#include "store/replay_file.h"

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

/* A vector if `columns` is 0. */
static bool put(hid_t file, const char *name, size_t rows, size_t columns, const double *values) {
    return hdf_write_array(file, name, H5T_NATIVE_DOUBLE, columns ? 2 : 1, (const hsize_t[]){rows, columns}, values);
}

/* Row i, column c is clean[i] + sigma noise[c][i]. */
static bool put_noisy(hid_t file, const char *name, size_t rows, size_t draws, const double *clean, double sigma,
                      const double *const *noise) {
    double *values = allocate_doubles(rows * draws, name);
    for (size_t i = 0; i < rows; i++)
        for (size_t c = 0; c < draws; c++)
            values[i * draws + c] = clean[i] + (sigma > 0 ? sigma * noise[c][i] : 0);
    const bool ok = put(file, name, rows, draws, values);
    free(values);
    return ok;
}

static bool put_training(hid_t file, const struct study *study, size_t d, size_t n, size_t trial, double sigma) {
    const size_t draws = study->noise_draws;
    struct sample train = data_train(&study->data, d, trial, n);
    double *noise = allocate_doubles(n * draws, "label noise");
    data_noise(&study->data, d, trial, n, draws, noise);
    const double **columns = allocate(draws, sizeof *columns);
    for (size_t c = 0; c < draws; c++)
        columns[c] = noise + c * n;
    const bool ok = put(file, "x", n, train.d, train.x) && put(file, "y_clean", n, 0, train.y) &&
                    put_noisy(file, "y", n, draws, train.y, sigma, columns);
    free(columns);
    free(noise);
    sample_clear(&train);
    return ok;
}

static bool put_test(hid_t file, const struct study *study, size_t d, size_t n) {
    const struct sample *test = data_whole_test(&study->data, d, n);
    return put(file, "x_test", test->count, test->d, test->x) && put(file, "y_test", test->count, 0, test->y);
}

static bool put_predictions(hid_t file, const struct study *study, const struct outcome *outcome, double sigma) {
    const size_t m = study->data.summary.test_points, draws = study->noise_draws;
    const double **columns = allocate(draws, sizeof *columns), *clean = outcome->columns[0].prediction;
    for (size_t c = 0; sigma > 0 && c < draws; c++)
        columns[c] = outcome->columns[1 + c].prediction;
    const bool ok =
        put(file, "prediction_clean", m, 0, clean) && put_noisy(file, "prediction", m, draws, clean, sigma, columns);
    free(columns);
    return ok;
}

static bool put_weights(hid_t file, const struct study *study, const struct position *position,
                        const struct outcome *outcome) {
    const struct model *model = outcome->model;
    if (!model->method->weights)
        return true;
    const struct kernel settings = model_kernel(model, position, model_value(model, AXIS_N, position));
    const size_t d = (size_t)settings.d,
                 count = (size_t)model->method->features(model, &settings, study->data.source, d).count;
    double *weights =
        model->method->weights(model, &settings, (struct stream){study->data.seed, PURPOSE_INIT, d, outcome->trial}, 0);
    const bool ok = put(file, "weights", count, d + 1, weights);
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
    const size_t d = (size_t)model_value(model, AXIS_D, position), n = (size_t)model_value(model, AXIS_N, position);
    const double sigma = model_value(model, AXIS_NOISE, position);
    const hid_t file = hdf_create(output->temporary);
    const bool ok = put_settings(file, position, outcome, record) &&
                    put_training(file, study, d, n, outcome->trial, sigma) && put_test(file, study, d, n) &&
                    put_weights(file, study, position, outcome) &&
                    (!record_has_figures(record) || put_predictions(file, study, outcome, sigma));
    return H5Fclose(file) >= 0 && ok ? output_publish(output, error) : output_failed(output, error);
}
