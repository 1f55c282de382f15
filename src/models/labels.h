/* The columns of labels that a linear method fits, so that their predictions serve every noise level and draw.
 *
 * In regression they are the clean labels and standard normal noise: y + sigma e is a noisy label.
 *
 * Two classes have the code -1 or 1. The one-hot code of C classes is taken in Helmert's orthonormal basis: C - 1
 * contrasts, and a constant. A flip leaves the constant alone, and in the mean only shrinks the contrasts. The columns
 * are the first contrast, any normal noise, the rest of the code, and then for each flip rate and draw what the flips
 * add to the mean contrasts, scaled to variance 1. */
#ifndef TEMPERED_MODELS_LABELS_H
#define TEMPERED_MODELS_LABELS_H

#include "base/memory.h"
#include "data/noise.h"

struct labels {
    const struct data *data;
    const struct setting *levels;
    size_t classes, outputs;
    size_t draws; /**< 0 if there is no noise, or it is integrated out */
    bool exact;
    size_t normals, width;
    /* Set by labels_open: */
    size_t d, test_count;
    const double *test_labels;
    const double **targets; /**< each column's values at the test points; nullptr for noise */
    double *codes, *scratch;
};

static inline size_t labels_outputs(size_t classes) { return classes > 2 ? classes : 1; }

/** Only the sizes. `draws` is 0 for exact noise. At least `normals` columns are normal noise. */
struct labels labels_outline(const struct data *data, const struct setting *levels, size_t draws, size_t normals);

/** Borrows the test labels. */
void labels_open(struct labels *labels, size_t d, const struct sample *test);
void labels_clear(struct labels *labels);

/** A view of the first columns: no draws, and only `normals` of normal noise in regression. */
struct labels labels_without_noise(const struct labels *labels, size_t normals);

/** The column of one of the clean code's `outputs` parts. The constant is the last of several. */
static inline size_t labels_clean_column(const struct labels *labels, size_t part) {
    return part ? labels->normals + part : 0;
}

/** Of the mean label at a level, against the clean one, in such a part. */
double labels_shrinkage(const struct labels *labels, size_t level, size_t part);
double labels_variance(const struct labels *labels, size_t level);

/** The columns that show a level's noise, among the first `width`. There may be none. */
struct interval labels_noise_columns(const struct labels *labels, size_t level, size_t width);

/** Sets out[c * stride] for each column c, for a training point with this clean label or class. */
void labels_fill_row(const struct labels *labels, size_t trial, size_t index, double y, double *out, size_t stride);

#define LABELS_CLEAN SIZE_MAX
#define LABELS_MEAN (SIZE_MAX - 1)

/** From `count` values of each column to `outputs` columns of them in `out`, in the user's coding: for one draw at a
 *  level, for the mean over its noise, or for the clean labels. */
void labels_decode(const struct labels *labels, const double *const *columns, size_t count, size_t level, size_t draw,
                   double *out);

#endif
