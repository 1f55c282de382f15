/* The computed alpha solves (A + E) alpha = y exactly, where E holds the rounding errors of the kernel values and
 * of the factorisation. To first order that is the true solution for the labels y - E alpha. The residual shows the
 * factorisation's part of E alpha; the kernel's part follows from its scale. The probes measure inv(A), and so whether
 * E is small enough for a first-order argument at all.
 *
 * E's entries go with sqrt(A_ii A_jj). Where the diagonal is even, the system's noise columns are like E alpha, and
 * serve as probes. Otherwise each row has its own scale, and the audit adds probes that follow it. */
#include "solve/audit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

/* For entries of E of size e, these bound e |inv(A)|_F and e trace(inv(A)). A singular matrix whose pivots were
 * positive by chance gives about 1 or more for both. */
#define FROBENIUS_LIMIT 0.03
#define TRACE_LIMIT 0.5

/* Lengths within this ratio of each other are even. */
#define EVEN 2.0

struct audit *audit_new(const struct system *system, const struct group *group, struct gram *gram,
                        const struct cloud *train, const struct cloud *test) {
    struct audit *audit = allocate(1, sizeof *audit);
    *audit = (struct audit){system,         group,         gram, train,
                            system->labels, system->width, 1,    .lengths = rounding_lengths(gram, train)};
    const size_t n = train->count;
    const double most = largest_size(audit->lengths, n);
    bool even = true;
    for (size_t i = 0; i < n; i++)
        even = even && EVEN * audit->lengths[i] >= most;
    if (even)
        return audit;
    audit->probes = system->width;
    audit->width = system->width + PROBES;
    audit->own_labels = allocate_doubles(n * audit->width, "labels");
    audit->labels = memcpy(audit->own_labels, system->labels, n * system->width * sizeof(double));
    audit->test_lengths = rounding_lengths(gram, test);
    return audit;
}

void audit_free(struct audit *audit) {
    if (!audit)
        return;
    free(audit->lengths);
    free(audit->own_labels);
    free(audit->test_lengths);
    free(audit);
}

static double row_scale(const struct audit *audit, size_t row, double ridge) {
    return audit->own_labels ? sqrt(audit->lengths[row] * audit->lengths[row] + ridge) : 1;
}

void audit_set_ridge(struct audit *audit, double ridge) {
    const size_t n = audit->train->count;
    for (size_t at = 0; audit->own_labels && at < n * PROBES; at++)
        audit->own_labels[audit->probes * n + at] = row_scale(audit, at % n, ridge) * audit->labels[n + at];
}

/* The residuals of the audited rows, in columns of gram_padded(their count). The caller frees them. */
static double *sample_residuals(const struct audit *audit, const double *alpha, const struct fit *fit) {
    const struct sample *train = audit->system->train;
    const size_t n = fit->n, count = audited_count(n), stride = gram_padded(count);
    double *residuals = allocate_doubles(stride * audit->width, "residuals");
    struct cloud *rows = audited_cloud(audit->system, n, audit->train);
    gram_expand(audit->gram, cloud_span(rows), cloud_span(audit->train),
                &(struct expansion){n, audit->width, alpha, residuals}, 1, (size_t)audit->group->rank,
                (size_t)audit->group->size);
    group_sum(audit->group, residuals, stride * audit->width);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0, row = audited_row(n, i); c < audit->width; c++)
            residuals[i + c * stride] += fit->ridge * alpha[row + c * n] - audit->labels[row + c * train->count];
    cloud_free(rows);
    return residuals;
}

void audit_solution(const struct audit *audit, const double *alpha, struct solution *solution) {
    const size_t n = solution->fit->n, count = audited_count(n);
    const double ridge = solution->fit->ridge;
    const double row_error = rounding_of_kernel(audit->system, audit->lengths, n) *
                             (audit->own_labels ? 1 : largest_size(audit->lengths, n));
    double *residuals = sample_residuals(audit, alpha, solution->fit), shrink[AUDITED_ROWS];
    for (size_t i = 0; i < count; i++)
        shrink[i] = 1 / row_scale(audit, audited_row(n, i), ridge);

    double frobenius = 0, weights = 0, trace = 0; /* means over the probes */
    for (size_t c = 0; c < audit->width; c++) {
        const double *labels = audit->labels + c * audit->train->count, *column = alpha + c * n;
        const double *residual = residuals + c * gram_padded(count);
        const double squares = sum_squares(column, n), weighted = sum_weighted_squares(audit->lengths, column, n);
        const double label_size = mean_square(labels, n);
        struct column_solution *out = &solution->columns[c];
        out->train_mse = ridge * (ridge * squares) / (double)n;
        out->residual = label_size > 0 ? sqrt(mean_square(residual, count) / label_size) : 0;
        out->perturbation =
            hypot(row_error * sqrt(weighted), sqrt(sum_weighted_squares(shrink, residual, count) / (double)count));
        if (c >= audit->probes && c < audit->probes + PROBES) {
            frobenius += out->perturbation * out->perturbation / PROBES;
            weights += (audit->own_labels ? weighted + ridge * squares : squares) / PROBES;
            trace += sum_products(labels, column, n) / PROBES;
        }
    }
    free(residuals);
    /* With `weights` at 0 by underflow, inv(A) is tiny and the system is as sound as can be. */
    const bool sound =
        sqrt(frobenius) < FROBENIUS_LIMIT && (weights == 0 || sqrt(frobenius / weights) * trace < TRACE_LIMIT);
    solution->status = sound ? RECORD_OK : RECORD_UNRESOLVED;
    solution->width = audit->width;
    solution->probes = solution->columns + audit->probes;
    solution->test_scales = audit->test_lengths;
}
