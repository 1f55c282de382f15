#include "models/mistakes.h"

#include <math.h>
#include <stdlib.h>

/* An error in the labels reaches a test point as noise does, so outputs tie within a multiple of the prediction from
 * noise: so many times the solution's own error, up to a limit, and beside that what any sum may round off. */
static constexpr double SAFETY = 6;
static constexpr double ERROR_MAX = 1e-3;
static constexpr double ROUNDING = 1e-11;

/* A prediction from noise below this has lost terms that count. */
static constexpr double VANISHED = 1e-280;
static constexpr double VANISHED_IN_SINGLE = 1e-28;

static constexpr int POINTS = 256;

/* Some of the test points. */
struct strip {
    const struct labels *labels;
    size_t count;
    const double *truths;
    const double **columns;
    double *outputs;
    double sizes[POINTS], ties[POINTS];
};

static double mistakes_of_two(const struct strip *strip) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < strip->count; j++) {
        const double margin = (2 * strip->truths[j] - 1) * strip->outputs[j];
        sum += (margin < -strip->ties[j] ? 0.5 : 0.0) + (margin <= strip->ties[j] ? 0.5 : 0.0);
    }
    return sum;
}

static double mistakes_of_many(const struct strip *strip) {
    const size_t count = strip->count;
    double own[POINTS], above[POINTS] = {0}, level[POINTS] = {0}, sum = 0;
    for (size_t j = 0; j < count; j++)
        own[j] = strip->outputs[(size_t)strip->truths[j] * count + j];
    for (size_t c = 0; c < strip->labels->classes; c++)
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            const double lead = strip->outputs[c * count + j] - own[j];
            above[j] += lead > strip->ties[j] ? 1.0 : 0.0;
            level[j] += lead >= -strip->ties[j] ? 1.0 : 0.0;
        }
    for (size_t j = 0; j < count; j++)
        sum += 1 - (above[j] == 0) / level[j];
    return sum;
}

static double mistakes_in(const struct strip *strip, size_t level, size_t draw) {
    labels_decode(strip->labels, strip->columns, strip->count, level, draw, strip->outputs);
    return strip->labels->classes == 2 ? mistakes_of_two(strip) : mistakes_of_many(strip);
}

/* Returns the least. */
static double find_sizes(struct strip *strip, const struct solution *solution, size_t first) {
    const size_t normals = smaller(strip->labels->normals, solution->width - 1);
    double least = INFINITY;
    for (size_t j = 0; j < strip->count; j++) {
        double size = normals == 0;
        for (size_t c = 1; c <= normals; c++)
            size = fmax(size, fabs(solution->columns[c].prediction[first + j]));
        strip->sizes[j] = size;
        least = fmin(least, size);
    }
    return least;
}

static double error_of(const struct column_solution *column) { return fmax(column->perturbation, column->residual); }

/* As an error in the labels. */
static double error_at(const struct labels *labels, const struct solution *solution, size_t level, bool noisy) {
    double clean = 0, noise = 0;
    for (size_t part = 0; part < labels->outputs; part++)
        clean = fmax(clean, error_of(&solution->columns[labels_clean_column(labels, part)]));
    const struct interval columns = labels_noise_columns(labels, level, solution->width);
    for (size_t c = columns.first; noisy && labels->draws && c < columns.first + columns.count; c++)
        noise = fmax(noise, error_of(&solution->columns[c]));
    return fmin(ERROR_MAX, clean + noise * sqrt(labels_variance(labels, level)));
}

static void set_ties(struct strip *strip, double error) {
    for (size_t j = 0; j < strip->count; j++)
        strip->ties[j] = SAFETY * error * strip->sizes[j] + ROUNDING * (strip->sizes[j] < 1 ? strip->sizes[j] : 1);
}

static double mean_mistakes(const struct strip *strip, size_t level) {
    const size_t draws = strip->labels->draws;
    if (draws == 0 || labels_variance(strip->labels, level) == 0)
        return mistakes_in(strip, level, LABELS_MEAN);
    double sum = 0;
    for (size_t draw = 0; draw < draws; draw++)
        sum += mistakes_in(strip, level, draw);
    return sum / (double)draws;
}

void mistakes_count(const struct labels *labels, const struct solution *solution, bool never_zero,
                    struct record *records) {
    const size_t m = labels->test_count, levels = labels->levels->count;
    struct strip strip = {labels, .columns = allocate(labels->width, sizeof *strip.columns),
                          .outputs = allocate(labels->outputs * POINTS, sizeof(double))};
    double *sums = allocate(levels, sizeof *sums), clean = 0, least = INFINITY;
    for (size_t first = 0; first < m; first += POINTS) {
        strip.count = smaller(POINTS, m - first);
        strip.truths = labels->test_labels + first;
        for (size_t c = 0; c < smaller(labels->width, solution->width); c++)
            strip.columns[c] = solution->columns[c].prediction + first;
        least = fmin(least, find_sizes(&strip, solution, first));
        set_ties(&strip, error_at(labels, solution, 0, false));
        clean += mistakes_in(&strip, 0, LABELS_CLEAN);
        for (size_t level = 0; level < levels; level++) {
            set_ties(&strip, error_at(labels, solution, level, true));
            sums[level] += mean_mistakes(&strip, level);
        }
    }
    const bool vanished = never_zero && least < (solution_is_rounded(solution) ? VANISHED_IN_SINGLE : VANISHED);
    for (size_t level = 0; level < levels; level++)
        if (record_has_figures(&records[level])) {
            records[level].error = vanished ? NAN : sums[level] / (double)m;
            records[level].error_clean = vanished ? NAN : clean / (double)m;
            records[level].reason = vanished ? REASON_VANISHING : REASON_NONE;
        }
    free(sums);
    free(strip.outputs);
    free(strip.columns);
}
