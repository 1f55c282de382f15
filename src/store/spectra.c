#include "store/spectra.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/levels_file.h"

/* No model's name starts like this. */
#define GROUP "_spectra"
#define LEVELS "_levels"

static constexpr int LEVEL_WIDTH = sizeof(struct mode) / sizeof(double);

double spectra_bytes(const struct job *job) {
    double values = (double)job->study.data.level_count * LEVEL_WIDTH;
    for (size_t i = 0; i < job->model_count; i++) {
        const struct estimates shape =
            job->estimates ? job->estimates[i] : theory_estimates_shape(&job->study, &job->models[i]);
        values += SAMPLED_ARRAYS * (double)shape.kernels * (double)shape.rows;
    }
    return values * sizeof(double);
}

bool spectra_write(hid_t file, const struct job *job) {
    const struct data *data = &job->study.data;
    if (spectra_bytes(job) == 0)
        return true;
    const hid_t group = H5Gcreate2(file, GROUP, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = !data->levels || hdf_write_array(group, LEVELS, H5T_NATIVE_DOUBLE, 2,
                                               (const hsize_t[]){data->level_count, LEVEL_WIDTH}, data->levels);
    for (const struct model *model = job->models; ok && model < job->models + job->model_count; model++) {
        const struct estimates estimates =
            job->estimates ? job->estimates[model - job->models] : theory_estimates(&job->study, model);
        ok = estimates.rows == 0 ||
             hdf_write_array(group, model->name, H5T_NATIVE_DOUBLE, 2,
                             (const hsize_t[]){SAMPLED_ARRAYS * estimates.kernels, estimates.rows}, estimates.values);
        if (!job->estimates)
            free(estimates.values);
    }
    hdf_close(group);
    return ok;
}

/* nullptr unless there is such a matrix, of no more than the given shape. The caller frees it. */
static double *read_matrix(hid_t file, const char *name, hsize_t shape[2]) {
    char *path = text_format(GROUP "/%s", name);
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(dataset);
    const hsize_t most[2] = {shape[0], shape[1]};
    double *values = nullptr;
    if (H5Sget_simple_extent_ndims(space) == 2 && H5Sget_simple_extent_dims(space, shape, nullptr) == 2 &&
        shape[0] <= most[0] && shape[1] <= most[1])
        values = allocate_doubles(shape[0] * shape[1], name);
    if (values && H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) {
        free(values);
        values = nullptr;
    }
    hdf_close(space);
    hdf_close(dataset);
    free(path);
    return values;
}

bool spectra_read(hid_t file, struct job *job) {
    struct data *data = &job->study.data;
    if (data->source->support == SUPPORT_FEATURES && data->summary.train_hash) {
        hsize_t shape[2] = {LEVELS_MAX, LEVEL_WIDTH};
        data->levels = (struct mode *)read_matrix(file, LEVELS, shape);
        data->level_count = shape[0];
        return data->levels && shape[1] == LEVEL_WIDTH;
    }
    if (data->source->support != SUPPORT_FILES)
        return true;
    job->estimates = allocate(job->model_count, sizeof *job->estimates);
    for (size_t i = 0; i < job->model_count; i++) {
        const size_t kernels = model_kernels(&job->models[i]);
        hsize_t shape[2] = {SAMPLED_ARRAYS * kernels, SAMPLE_ROWS_MAX};
        double *values = read_matrix(file, job->models[i].name, shape);
        job->estimates[i] =
            (struct estimates){kernels, values && shape[0] == SAMPLED_ARRAYS * kernels ? shape[1] : 0, values};
    }
    return true;
}
