/* Least squares on `width` features of the form gain phi(w.x + b), with w and b drawn at random. As the width grows,
 * their product tends to a built-in kernel. */
#include <math.h>

#include "base/memory.h"
#include "models/regression.h"

enum { WIDTH, FOURIER_BANDWIDTH };
enum { NETWORK_WEIGHT_VARIANCE = 1, NETWORK_BIAS_VARIANCE };

#define PARAM_WIDTH {"width", PARAM_COUNT, .help = "the number of features", .required = true, .most = FEATURES_MAX}

static const struct param network_params[] = {
    [WIDTH] = PARAM_WIDTH,
    [NETWORK_WEIGHT_VARIANCE] = {"weight_variance", PARAM_POSITIVE, .help = "w", .fallback = "2"},
    [NETWORK_BIAS_VARIANCE] = {"bias_variance", PARAM_NONNEGATIVE, .help = "b", .fallback = "0.1"},
    {0},
};

static const struct param fourier_params[] = {
    [WIDTH] = PARAM_WIDTH,
    [FOURIER_BANDWIDTH] = {"bandwidth", PARAM_POSITIVE, .help = "the length scale h", .fallback = "1"},
    {0},
};

static struct method_kind activation_kind(size_t index) {
    static const struct method_kind kinds[] = {
        {"relu", "the hidden layer of relu_nngp", network_params, .code = ACTIVATION_RELU},
        {"erf", "the hidden layer of erf_nngp", network_params, .code = ACTIVATION_ERF},
        {"fourier", "cosines, whose kernel is the gaussian one", fourier_params, .code = ACTIVATION_FOURIER},
        {0},
    };
    return kinds[index];
}

static double length_of(const struct model *model, const struct kernel *settings) {
    const double *params = settings->params;
    return model->kind.code == ACTIVATION_FOURIER ? params[FOURIER_BANDWIDTH]
                                                  : 1 / sqrt(params[NETWORK_WEIGHT_VARIANCE]);
}

static struct features random_features(const struct model *model, const struct kernel *settings, const struct source *,
                                       size_t) {
    const enum activation_code activation = (enum activation_code)model->kind.code;
    const double variance = activation == ACTIVATION_FOURIER ? 2 : settings->params[NETWORK_WEIGHT_VARIANCE],
                 width = settings->params[WIDTH];
    return (struct features){FEATURES_RANDOM, width, .activation = activation, .gain = sqrt(variance / width),
                             .length = length_of(model, settings)};
}

/* A narrower model has the first features of a wider one. A phase is a normal number's quantile times 2 pi. */
static double *random_weights(const struct model *model, const struct kernel *settings, struct stream stream,
                              size_t init) {
    const double *params = settings->params;
    const size_t width = (size_t)params[WIDTH], d = stream.d;
    const bool fourier = model->kind.code == ACTIVATION_FOURIER;
    const double scale = 1 / length_of(model, settings);
    double *weights = allocate_doubles(width * (d + 1), "random features");
    for (size_t j = 0; j < width; j++) {
        double *row = weights + j * (d + 1);
        random_normal_quickly(stream, (init << 32U) + j, d + 1, row);
        for (size_t k = 0; k < d; k++)
            row[k] *= scale;
        row[d] = fourier ? M_PI * erfc(-row[d] / M_SQRT2) : sqrt(params[NETWORK_BIAS_VARIANCE]) * row[d];
    }
    return weights;
}

const struct method method_random_features = {
    .name = "random_features",
    .help = "least squares on random features, of least norm",
    .kind_key = "activation",
    .has_default_kind = true,
    .kind = activation_kind,
    .check = regression_check,
    .shares = regression_shares,
    .cost = regression_cost,
    .run = regression_run,
    .features = random_features,
    .weights = random_weights,
};
