/* How far a direct solve of A alpha = labels can be trusted, in any precision. */
#ifndef TEMPERED_SOLVE_EVIDENCE_H
#define TEMPERED_SOLVE_EVIDENCE_H

#include "solve/rounding.h"

/** The arrays are by columns. */
struct evidence {
    size_t order, width;
    size_t probes; /**< the first of them among the columns */
    bool scaled;   /**< the probes are evidence_probes', and not plain noise */
    double ridge;
    const double *lengths; /**< the square roots of A's diagonal, without the ridge */
    /** The error of an entry of A, relative to those. A factor may be moved from here to alpha, to keep both in range.
     */
    double rounding;
    const double *labels;
    size_t label_stride;
    const double *alpha;
    const double *residuals; /**< of the audited rows, in columns of AUDITED_ROWS */
};

/** PROBES columns of noise, whose rows have the size of A's. */
void evidence_probes(size_t order, const double *lengths, double ridge, double *out);

/** Sets the solution's status, width and probes, and its columns' residuals and perturbations. */
void evidence_weigh(const struct evidence *evidence, struct solution *solution);

#endif
