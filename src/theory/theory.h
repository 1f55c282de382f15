/* The eigenlearning theory of one model of a study. It keeps the spectra that it has found, so ask for cells in their
 * order. */
#ifndef TEMPERED_THEORY_THEORY_H
#define TEMPERED_THEORY_THEORY_H

#include "models/method.h"
#include "theory/basis.h"
#include "theory/regime.h"

static constexpr int SAMPLE_ROWS_MAX = 30000;

/** What sampled_decompose gives for each kernel of a model, so that analysis needs no data file. */
struct estimates {
    size_t kernels, rows;
    double *values;
};

struct theory;

/** Borrows its arguments. Without `estimates`, spectra that need a sample take one of `rows` rows, or if that is 0 as
 *  many as are quick. */
struct theory *theory_new(const struct study *study, const struct model *model, const struct estimates *estimates,
                          size_t rows);
void theory_free(struct theory *theory);

/** The root of the Bayes risk, which the equations take as the noise. */
double theory_deviation(const struct theory *theory, const struct position *position);

/** Absent where the theory does not apply. */
struct learning theory_learning(struct theory *theory, const struct position *position);
double theory_excess(struct theory *theory, const struct position *position);

/** Also absent where it is known only to be a small part of the excess. */
double theory_bias2(struct theory *theory, const struct position *position);

/** About the bits of precision that a cell needs; 0 if few, or if its spectrum is not known exactly. */
double theory_bits(struct theory *theory, const struct position *position);

/** The spectrum behind a cell, valid until the next call. */
struct basis *theory_basis(struct theory *theory, const struct position *position);

/** For the curve through a cell. */
struct forecast {
    enum regime regime;
    double exponent, limit; /**< of the eigenvalues' decay, and of the excess risk; NaN if not known */
};

struct forecast theory_forecast(struct theory *theory, const struct position *position);

/** The shape of the estimates that a results file keeps; no kernels if it needs none. */
struct estimates theory_estimates_shape(const struct study *study, const struct model *model);

/** The same, with values that the caller frees. The data must be open. */
struct estimates theory_estimates(const struct study *study, const struct model *model);

#endif
