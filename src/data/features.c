/* Independent normal features with a given spectrum, for which the eigenlearning theory's assumption holds exactly. */
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/sums.h"
#include "data/levels_file.h"
#include "spectrum/stand_in.h"

enum { EIGENVALUES, COEFFICIENTS, TEST_POINTS };

static const struct scope scope = {.names = {"i"}};

static const struct param params[] = {
    [EIGENVALUES] = {"eigenvalues", PARAM_SEQUENCE, .help = "a formula in i = 1, 2, ..., or a spectrum file",
                     .required = true, .scope = &scope},
    [COEFFICIENTS] = {"coefficients", PARAM_SEQUENCE, .help = "the target's, likewise (the file's, or 0)",
                      .scope = &scope},
    [TEST_POINTS] = {"test_points", PARAM_COUNT, .help = "size of the test set", .fallback = "2000", .most = 1e8},
    {0},
};

/* The stand-ins that have been worked out so far. */
struct memo {
    size_t count, capacity;
    struct stand_in *items;
};

struct recipe data_recipe(const struct data *data) {
    const struct setting *coefficients = &data->settings[COEFFICIENTS];
    return (struct recipe){data->settings[EIGENVALUES].values->formula,
                           coefficients->count ? coefficients->values->formula : nullptr, data->level_count,
                           data->levels};
}

static bool explain(const struct data *data, struct flaw flaw, struct error *error) {
    const bool coefficient = flaw.in_coefficient || !setting_has_formula(&data->settings[EIGENVALUES]);
    const struct setting *setting = &data->settings[coefficient ? COEFFICIENTS : EIGENVALUES];
    if (flaw.kind == FLAW_IRREGULAR)
        return fail(error, setting->place,
                    "the spectrum's formulas still jump about at i = %.0f, so their infinite tail cannot be summed; "
                    "make them smooth from some i on, avoid differences that cancel, or use a file",
                    flaw.i);
    error_set(error, setting->place, "%s '%.200s' ", setting->param->name, setting_text(setting));
    if (flaw.kind == FLAW_CANCELS)
        error_append(error, "drops from %.0e to 0, as a difference in it loses all digits; write it without one",
                     flaw.value);
    else if (flaw.kind == FLAW_DIVERGES)
        error_append(error,
                     "must have a finite sum%s over i = 1, 2, ...; to end them, write i <= 100 ? ... : 0 in quotes",
                     coefficient ? " of squares" : "");
    else
        error_append(error, "gives %s at i = %.15g",
                     isnan(flaw.value) ? "NaN"
                     : flaw.value < 0  ? "a negative number"
                                       : "infinity",
                     flaw.i);
    return false;
}

static bool features_open(struct data *data, struct error *error) {
    if (data->classify)
        return fail(error, data->settings[EIGENVALUES].place, "a spectrum has no classes; remove data.task");
    data->state = allocate(1, sizeof(struct memo));
    data->train_rows = SIZE_MAX;
    free(data->levels); /* a results file's copy */
    data->levels = nullptr;
    data->level_count = 0;
    for (size_t i = EIGENVALUES; i <= COEFFICIENTS; i++)
        if (setting_is_path(&data->settings[i]) &&
            !levels_read(data, setting_text(&data->settings[i]), i == COEFFICIENTS, error))
            return false;
    const struct recipe recipe = data_recipe(data);
    struct spectrum spectrum = {0};
    const struct flaw flaw = recipe_tail(&recipe, 0, 1e12, &spectrum);
    const bool empty = spectrum.count == 0;
    bool signal = spectrum.unlearnt > 0;
    for (size_t k = 0; k < spectrum.count; k++)
        signal = signal || spectrum.modes[k].energy > 0;
    spectrum_clear(&spectrum);
    if (flaw.kind != FLAW_NONE)
        return explain(data, flaw, error);
    data->summary = (struct data_summary){
        .test_points = (uint64_t)data->settings[TEST_POINTS].values[0].number,
        .has_signal = signal,
        .train_hash = data->levels ? XXH3_64bits(data->levels, data->level_count * sizeof *data->levels) : 0,
    };
    return !empty || fail(error, data->settings[EIGENVALUES].place, "no eigenvalue of '%.200s' is above %g",
                          setting_text(&data->settings[EIGENVALUES]), EIGENVALUE_FLOOR);
}

static struct stand_in stand_in_of(const struct data *data, size_t n) {
    struct memo *memo = data->state;
    for (size_t k = 0; k < memo->count; k++)
        if (memo->items[k].n == n)
            return memo->items[k];
    const struct recipe recipe = data_recipe(data);
    memo->items = reserve(memo->items, &memo->capacity, memo->count + 1, sizeof *memo->items);
    return memo->items[memo->count++] = stand_in_for(&recipe, n);
}

static size_t features_width(const struct data *data, size_t n) {
    const struct stand_in stand_in = stand_in_of(data, n);
    return stand_in.kept + (size_t)stand_in.target.multiplicity + (size_t)fmin((double)n, stand_in.block.multiplicity);
}

/* Eigenvalues that underflow are left out, which only n larger ones or a larger ridge can hide. */
static double features_least_ridge(const struct data *data, size_t n) {
    const struct recipe recipe = data_recipe(data);
    const struct stand_in stand_in = stand_in_of(data, n);
    const double ample = 1e15 * EIGENVALUE_FLOOR;
    double count = stand_in.block.eigenvalue > ample ? stand_in.block.multiplicity : 0;
    for (size_t i = 1; recipe.eigenvalue && i <= stand_in.kept; i++)
        count += recipe_at(&recipe, (double)i).eigenvalue > ample;
    return !recipe.eigenvalue || count >= (double)n || recipe_decay(&recipe).kind == DECAY_FINITE ? 0 : ample;
}

/* The n training points span n dimensions of the block, however many it has, and the linear kernel sees no others.
 * In the basis that they make in turn, point i has normal coordinates before the i-th, a chi there, and then zeros
 * (Bartlett, 1933). */
static void features_draw(const struct data *data, struct stream stream, struct sample *sample) {
    const struct recipe recipe = data_recipe(data);
    const struct stand_in stand_in = stand_in_of(data, sample->n);
    const size_t width = sample->d, block = stand_in.kept + (size_t)stand_in.target.multiplicity;
    double *scales = allocate(2 * width, sizeof *scales), *coefficients = scales + width;
    stand_in_list(&recipe, stand_in.kept, scales, coefficients);
    for (size_t k = 0; k < width; k++) {
        const struct mode *tail = k < block ? &stand_in.target : &stand_in.block;
        scales[k] = sqrt(k < stand_in.kept ? scales[k] : tail->eigenvalue);
        coefficients[k] = sqrt(k < stand_in.kept ? coefficients[k] : tail->energy);
    }
    const struct stream lengths = {stream.seed, PURPOSE_LENGTH, stream.d, stream.trial};
    for (size_t i = 0; i < sample->count; i++) {
        const size_t normal = stream.purpose == PURPOSE_TRAIN ? smaller(block + i, width) : width;
        double *x = sample->x + i * width;
        random_normal_quickly(stream, i, normal, x);
        for (size_t k = normal; k < width; k++)
            x[k] = k == normal ? sqrt(random_chi_square(lengths, i, stand_in.block.multiplicity - (double)i)) : 0;
        sample->y[i] = sum_products(coefficients, x, width);
#pragma omp simd
        for (size_t k = 0; k < width; k++)
            x[k] *= scales[k];
    }
    free(scales);
}

static void features_close(void *state) {
    struct memo *memo = state;
    free(memo->items);
    free(memo);
}

const struct source source_spectrum = {
    .name = "spectrum",
    .help = "normal features with these variances, for the linear kernel",
    .params = params,
    .support = SUPPORT_FEATURES,
    .open = features_open,
    .width = features_width,
    .least_ridge = features_least_ridge,
    .draw = features_draw,
    .close = features_close,
};
