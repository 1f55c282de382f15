/* The computed alpha solves (A + E) alpha = y exactly, where E holds the rounding errors of the kernel values and
 * of the factorisation. To first order that is the true solution for the labels y - E alpha. The residual shows the
 * factorisation's part of E alpha; the kernel's part follows from its scale. The probes measure inv(A), and so whether
 * E is small enough for a first-order argument at all.
 *
 * E's entries go with sqrt(A_ii A_jj). Where the diagonal is even, the system's noise columns are like E alpha, and
 * serve as probes. Otherwise each row has its own scale, and the probes follow it. */
#include "solve/evidence.h"

#include <math.h>

#include "base/sums.h"

/* For entries of E of size e, these bound e |inv(A)|_F and e trace(inv(A)). A singular matrix whose pivots were
 * positive by chance gives about 1 or more for both. */
static constexpr double FROBENIUS_LIMIT = 0.03;
static constexpr double TRACE_LIMIT = 0.5;

void evidence_probes(size_t order, const double *lengths, double ridge, double *out) {
    for (size_t i = 0; i < order; i++) {
        double row[PROBES];
        random_normal_quickly((struct stream){.purpose = PURPOSE_SOLVER}, i, PROBES, row);
        const double scale = sqrt(lengths[i] * lengths[i] + ridge);
        for (size_t c = 0; c < PROBES; c++)
            out[i + c * order] = scale * row[c];
    }
}

void evidence_weigh(const struct evidence *evidence, struct solution *solution) {
    const size_t n = evidence->order, count = audited_count(n);
    const double *lengths = evidence->lengths, ridge = evidence->ridge;
    const double row_error = evidence->rounding * (evidence->scaled ? 1 : largest_size(lengths, n));
    double shrink[AUDITED_ROWS];
    for (size_t i = 0; i < count; i++) {
        const double scale = evidence->scaled ? hypot(lengths[audited_row(n, i)], sqrt(ridge)) : 1;
        shrink[i] = scale > 0 ? 1 / scale : 0;
    }

    double frobenius = 0, weights = 0, trace = 0; /* means over the probes */
    for (size_t c = 0; n > 0 && c < evidence->width; c++) {
        const double *labels = evidence->labels + c * evidence->label_stride, *column = evidence->alpha + c * n;
        const double *residual = evidence->residuals + c * AUDITED_ROWS;
        const double weighted = sum_weighted_squares(lengths, column, n), label_size = mean_square(labels, n);
        struct column_solution *out = &solution->columns[c];
        out->residual = label_size > 0 ? sqrt(mean_square(residual, count) / label_size) : 0;
        out->perturbation =
            hypot(row_error * sqrt(weighted), sqrt(sum_weighted_squares(shrink, residual, count) / (double)count));
        if (c >= evidence->probes && c < evidence->probes + PROBES) {
            const double squares = sum_squares(column, n);
            frobenius += out->perturbation * out->perturbation / PROBES;
            weights += (evidence->scaled ? weighted + ridge * squares : squares) / PROBES;
            trace += sum_products(labels, column, n) / PROBES;
        }
    }
    /* With `weights` at 0 by underflow, inv(A) is tiny and the system is as sound as can be. */
    const bool sound =
        sqrt(frobenius) < FROBENIUS_LIMIT && (weights == 0 || sqrt(frobenius / weights) * trace < TRACE_LIMIT);
    solution->status = sound ? RECORD_OK : RECORD_UNRESOLVED;
    solution->width = evidence->width;
    solution->probes = solution->columns + evidence->probes;
}
