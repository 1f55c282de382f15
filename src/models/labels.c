#include "models/labels.h"

#include <math.h>
#include <stdlib.h>

static size_t contrasts_of(const struct labels *labels) { return labels->classes ? labels->classes - 1 : 1; }

double labels_variance(const struct labels *labels, size_t level) {
    return noise_variance(labels->classes, labels->levels->values[level].number);
}

double labels_shrinkage(const struct labels *labels, size_t level, size_t part) {
    return part < contrasts_of(labels) ? noise_shrinkage(labels->classes, labels->levels->values[level].number) : 1;
}

/* Only the first and the last can be without any. */
static struct interval noisy_levels(const struct labels *labels) {
    const size_t first = labels_variance(labels, 0) == 0, count = labels->levels->count;
    return (struct interval){first, count - first - (count > first && labels_variance(labels, count - 1) == 0)};
}

struct labels labels_outline(const struct data *data, const struct setting *levels, size_t draws, size_t normals) {
    const size_t classes = data->summary.classes;
    struct labels labels = {data, levels, classes, .outputs = labels_outputs(classes)};
    const size_t noisy = classes ? noisy_levels(&labels).count : levels->values[levels->count - 1].number > 0;
    labels.draws = noisy ? draws : 0;
    labels.exact = noisy && draws == 0;
    labels.normals = classes ? normals : larger(labels.draws, normals);
    labels.width = labels.outputs + labels.normals + (classes ? noisy * labels.draws * contrasts_of(&labels) : 0);
    return labels;
}

struct labels labels_without_noise(const struct labels *labels, size_t normals) {
    struct labels view = *labels;
    view.draws = 0;
    view.exact = false;
    view.normals = labels->classes ? labels->normals : normals;
    view.width = view.outputs + view.normals;
    return view;
}

/* Contrast c sets class c + 1 against those before it. */
static double helmert_scale(size_t contrast) { return 1 / sqrt((double)((contrast + 1) * (contrast + 2))); }

static double code_of(size_t classes, size_t own, size_t part) {
    if (classes == 2)
        return 2 * (double)own - 1;
    if (part + 1 == classes)
        return 1 / sqrt((double)classes);
    return own > part + 1 ? 0 : helmert_scale(part) * (own == part + 1 ? (double)own : -1);
}

static void fill_clean(const struct labels *labels, double y, size_t part, double *out) {
    *out = labels->classes && !isnan(y) ? labels->codes[(size_t)y * labels->outputs + part] : y;
}

void labels_open(struct labels *labels, size_t d, const struct sample *test) {
    const size_t m = test->count, outputs = labels->outputs, codes = labels->classes * outputs;
    labels->d = d;
    labels->test_count = m;
    labels->test_labels = test->y;
    labels->targets = allocate(labels->width, sizeof *labels->targets);
    labels->codes = allocate(codes + outputs * m, sizeof(double));
    labels->scratch = allocate(labels->normals + 2 * labels->draws, sizeof(double));
    for (size_t at = 0; at < codes; at++)
        labels->codes[at] = code_of(labels->classes, at / outputs, at % outputs);
    for (size_t part = 0; part < outputs; part++) {
        double *target = labels->codes + codes + part * m;
        for (size_t j = 0; j < m; j++)
            fill_clean(labels, test->y[j], part, &target[j]);
        labels->targets[labels_clean_column(labels, part)] = target;
    }
}

void labels_clear(struct labels *labels) {
    free(labels->targets);
    free(labels->codes);
    free(labels->scratch);
}

struct interval labels_noise_columns(const struct labels *labels, size_t level, size_t width) {
    if (!labels->classes || labels->draws == 0)
        return (struct interval){1, smaller(labels->draws ? labels->draws : labels->normals, width - 1)};
    const size_t count = labels->draws * contrasts_of(labels);
    if (labels_variance(labels, level) == 0)
        return (struct interval){0};
    return (struct interval){labels->outputs + labels->normals + (level - noisy_levels(labels).first) * count, count};
}

/* Of one contrast. */
static double deviation_at(const struct labels *labels, size_t level) {
    if (!labels->classes)
        return labels->levels->values[level].number;
    return sqrt(labels_variance(labels, level) / (double)contrasts_of(labels));
}

static void fill_flips(const struct labels *labels, size_t trial, size_t index, size_t own, double *out,
                       size_t stride) {
    const size_t draws = labels->draws, contrasts = contrasts_of(labels);
    double *thresholds = labels->scratch, *others = thresholds + draws;
    noise_flips(labels->data, labels->d, trial, index, own, draws, thresholds, others);
    const double *clean = labels->codes + own * labels->outputs;
    const struct interval levels = noisy_levels(labels);
    for (size_t level = levels.first; level < levels.first + levels.count; level++) {
        const double rate = labels->levels->values[level].number, shrinkage = labels_shrinkage(labels, level, 0),
                     scale = 1 / deviation_at(labels, level);
        for (size_t draw = 0; draw < draws; draw++) {
            const size_t choices[] = {own, (size_t)(int)others[draw]}; /* a branch would often be guessed wrong */
            const double *code = labels->codes + choices[thresholds[draw] < rate] * labels->outputs;
            for (size_t c = 0; c < contrasts; c++, out += stride)
                *out = scale * (code[c] - shrinkage * clean[c]);
        }
    }
}

void labels_fill_row(const struct labels *labels, size_t trial, size_t index, double y, double *out, size_t stride) {
    for (size_t part = 0; part < labels->outputs; part++)
        fill_clean(labels, y, part, out + labels_clean_column(labels, part) * stride);
    noise_normal(labels->data, labels->d, trial, index, labels->normals, labels->scratch);
    for (size_t c = 0; c < labels->normals; c++)
        out[(1 + c) * stride] = labels->scratch[c];
    if (labels->classes && labels->draws)
        fill_flips(labels, trial, index, isnan(y) ? 0 : (size_t)y, out + (labels->outputs + labels->normals) * stride,
                   stride);
}

/* In place. Class c has its own share of contrast c - 1, less a share of each later one. */
static void to_one_hot(size_t classes, size_t count, double *values) {
    double *running = values + (classes - 1) * count;
    const double constant = 1 / sqrt((double)classes);
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        running[j] *= constant;
    for (size_t c = classes - 1; c > 0; c--) {
        double *own = values + c * count, *contrast = own - count;
        const double scale = helmert_scale(c - 1), weight = scale * (double)c;
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            const double rest = own[j] - scale * contrast[j];
            own[j] += weight * contrast[j];
            contrast[j] = rest;
        }
    }
}

void labels_decode(const struct labels *labels, const double *const *columns, size_t count, size_t level, size_t draw,
                   double *out) {
    const bool noisy = draw < LABELS_MEAN && labels_variance(labels, level) > 0;
    const size_t contrasts = contrasts_of(labels);
    const size_t first = noisy ? labels_noise_columns(labels, level, labels->width).first + draw * contrasts : 0;
    for (size_t part = 0; part < labels->outputs; part++) {
        const bool drawn = noisy && part < contrasts;
        const double *clean = columns[labels_clean_column(labels, part)],
                     *noise = drawn ? columns[first + part] : clean;
        const double shrinkage = draw == LABELS_CLEAN ? 1 : labels_shrinkage(labels, level, part),
                     deviation = drawn ? deviation_at(labels, level) : 0;
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            out[part * count + j] = shrinkage * clean[j] + deviation * noise[j];
    }
    if (labels->classes > 2)
        to_one_hot(labels->classes, count, out);
}
