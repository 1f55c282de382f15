#include "models/mistakes.h"

#include <math.h>
#include <stdlib.h>

/* Outputs tie within this share of a label, or of the prediction from noise where that is smaller. */
static constexpr double TIE = 1e-11;

/* A prediction from noise below this has lost terms that count. */
static constexpr double VANISHED = 1e-280;

static constexpr int POINTS = 256;

/* Some of the test points. */
struct strip {
    const struct labels *labels;
    size_t count;
    const double *truths;
    const double **columns;
    double *outputs;
    double ties[POINTS];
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

/* Returns whether the predictions have vanished at some point. */
static bool find_ties(struct strip *strip, const struct column_solution *noise, size_t first) {
    bool vanished = false;
    for (size_t j = 0; j < strip->count; j++) {
        double size = strip->labels->normals == 0;
        for (size_t c = 0; c < smaller(strip->labels->normals, 2); c++)
            size = fmax(size, fabs(noise[c].prediction[first + j]));
        strip->ties[j] = TIE * fmin(size, 1);
        vanished = vanished || size < VANISHED;
    }
    return vanished;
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
    double *sums = allocate(levels, sizeof *sums), clean = 0;
    bool vanished = false;
    for (size_t first = 0; first < m; first += POINTS) {
        strip.count = smaller(POINTS, m - first);
        strip.truths = labels->test_labels + first;
        for (size_t c = 0; c < smaller(labels->width, solution->width); c++)
            strip.columns[c] = solution->columns[c].prediction + first;
        vanished = (find_ties(&strip, solution->columns + 1, first) && never_zero) || vanished;
        clean += mistakes_in(&strip, 0, LABELS_CLEAN);
        for (size_t level = 0; level < levels; level++)
            sums[level] += mean_mistakes(&strip, level);
    }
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
