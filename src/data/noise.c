#include "data/noise.h"

void noise_normal(const struct data *data, size_t d, size_t trial, size_t index, size_t draws, double *out) {
    random_normal((struct stream){data->seed, PURPOSE_NOISE, d, trial}, index, draws, out);
}

void noise_flips(const struct data *data, size_t d, size_t trial, size_t index, size_t own_class, size_t draws,
                 double *thresholds, double *others) {
    const size_t classes = data->summary.classes;
    random_uniform((struct stream){data->seed, PURPOSE_FLIP, d, trial}, index, draws, thresholds);
    if (classes > 2)
        random_uniform((struct stream){data->seed, PURPOSE_OTHER_CLASS, d, trial}, index, draws, others);
    for (size_t j = 0; j < draws; j++) {
        const size_t other = classes > 2 ? (size_t)(others[j] * (double)(classes - 1)) : 0;
        others[j] = (double)(other + (other >= own_class));
    }
}
