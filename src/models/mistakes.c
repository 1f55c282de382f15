#include "models/mistakes.h"

#include <math.h>
#include <stdlib.h>

/* Outputs tie within this share of a label, or of the prediction from noise where that is smaller. */
constexpr double TIE = 1e-11;

/* A prediction from noise below this has lost terms that count. */
constexpr double VANISHED = 1e-280;

enum { BLOCK = 256 };

/* Some of the test points. */
struct block {
    const struct labels *labels;
    size_t count;
    const double *truths;
    const double **columns;
    double *outputs;
    double ties[BLOCK];
};

static double mistakes_of_two(const struct block *block) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < block->count; j++) {
        const double margin = (2 * block->truths[j] - 1) * block->outputs[j];
        sum += (margin < -block->ties[j] ? 0.5 : 0.0) + (margin <= block->ties[j] ? 0.5 : 0.0);
    }
    return sum;
}

static double mistakes_of_many(const struct block *block) {
    const size_t count = block->count;
    double own[BLOCK], above[BLOCK] = {0}, level[BLOCK] = {0}, sum = 0;
    for (size_t j = 0; j < count; j++)
        own[j] = block->outputs[(size_t)block->truths[j] * count + j];
    for (size_t c = 0; c < block->labels->classes; c++)
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            const double lead = block->outputs[c * count + j] - own[j];
            above[j] += lead > block->ties[j] ? 1.0 : 0.0;
            level[j] += lead >= -block->ties[j] ? 1.0 : 0.0;
        }
    for (size_t j = 0; j < count; j++)
        sum += 1 - (above[j] == 0) / level[j];
    return sum;
}

static double mistakes_in(const struct block *block, size_t level, size_t draw) {
    labels_decode(block->labels, block->columns, block->count, level, draw, block->outputs);
    return block->labels->classes == 2 ? mistakes_of_two(block) : mistakes_of_many(block);
}

/* Returns whether the predictions have vanished at some point. */
static bool find_ties(struct block *block) {
    bool vanished = false;
    for (size_t j = 0; j < block->count; j++) {
        double size = block->labels->normals == 0;
        for (size_t c = 1; c <= smaller(block->labels->normals, 2); c++)
            size = fmax(size, fabs(block->columns[c][j]));
        block->ties[j] = TIE * fmin(size, 1);
        vanished = vanished || size < VANISHED;
    }
    return vanished;
}

void mistakes_count(const struct labels *labels, const double *const *predictions, bool never_zero,
                    struct record *records) {
    const size_t m = labels->test_count, levels = labels->levels->count;
    struct block block = {labels, .columns = allocate(labels->width, sizeof *block.columns),
                          .outputs = allocate(labels->outputs * BLOCK, sizeof(double))};
    double *sums = allocate(levels, sizeof *sums), clean = 0;
    bool vanished = false;
    for (size_t first = 0; first < m; first += BLOCK) {
        block.count = smaller(BLOCK, m - first);
        block.truths = labels->test_labels + first;
        for (size_t c = 0; c < labels->width; c++)
            block.columns[c] = predictions[c] ? predictions[c] + first : nullptr;
        vanished = (find_ties(&block) && never_zero) || vanished;
        clean += mistakes_in(&block, 0, LABELS_CLEAN);
        for (size_t level = 0; level < levels; level++) {
            const bool drawn = labels->draws && labels_variance(labels, level) > 0;
            double sum = 0;
            for (size_t draw = 0; draw < (drawn ? labels->draws : 1); draw++)
                sum += mistakes_in(&block, level, drawn ? draw : LABELS_MEAN);
            sums[level] += drawn ? sum / (double)labels->draws : sum;
        }
    }
    for (size_t level = 0; level < levels; level++)
        if (record_has_figures(&records[level])) {
            records[level].error = vanished ? NAN : sums[level] / (double)m;
            records[level].error_clean = vanished ? NAN : clean / (double)m;
            records[level].reason = vanished ? REASON_VANISHING : REASON_NONE;
        }
    free(sums);
    free(block.outputs);
    free(block.columns);
}
