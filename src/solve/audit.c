/* The computed alpha solves (A + E) alpha = y exactly, where E holds the rounding errors of the kernel values and
 * of the factorisation. To first order that is the true solution for the labels y - E alpha. The residual shows the
 * factorisation's part of E alpha; the kernel's part is bounded from its scale. The noise columns measure inv(A),
 * and so whether E is small enough for a first-order argument at all. */
#include "solve/audit.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

/* For entries of E of size e, these bound e |inv(A)|_F and e trace(inv(A)). A singular matrix whose pivots were
 * positive by chance gives about 1 or more for both. */
#define FROBENIUS_LIMIT 0.03
#define TRACE_LIMIT 0.5

/* Writes each column's mean square residual over the audited rows. */
static void sample_residuals(const struct system *system, const struct group *group, struct gram *gram,
                             const struct cloud *train, const double *alpha, const struct fit *fit, double *squares) {
    const size_t n = fit->n, d = system->train->d, count = smaller(n, AUDITED_ROWS), stride = gram_padded(count);
    double *x = allocate_doubles(count * d, "audited rows");
    for (size_t i = 0; i < count; i++)
        memcpy(x + i * d, system->train->x + (n - 1 - i * n / count) * d, d * sizeof *x);
    struct cloud *rows = cloud_new(system->kernel, x, count, d, train);
    const struct expansion fitted = {n, system->width, alpha, allocate_doubles(stride * system->width, "residuals")};
    gram_expand(gram, rows, train, &fitted, 1, (size_t)group->rank, (size_t)group->size);
    group_sum(group, fitted.sums, stride * system->width);
    for (size_t c = 0; c < system->width; c++) {
        double *residual = fitted.sums + c * stride;
        for (size_t i = 0; i < count; i++) {
            const size_t row = n - 1 - i * n / count;
            residual[i] += fit->ridge * alpha[row + c * n] - system->labels[row + c * system->train->count];
        }
        squares[c] = mean_square(residual, count);
    }
    free(fitted.sums);
    cloud_free(rows);
    free(x);
}

void audit_solution(const struct system *system, const struct group *group, struct gram *gram,
                    const struct cloud *train, const double *diagonal, const double *alpha, struct solution *solution) {
    const size_t n = solution->fit->n;
    const double ridge = solution->fit->ridge;
    double scale = 0;
    for (size_t i = 0; i < n; i++)
        scale = diagonal[i] > scale ? diagonal[i] : scale;
    const double kernel_error = DBL_EPSILON / 2 * kernel_stages(system->kernel) * scale;
    double *squares = allocate(system->width, sizeof *squares);
    sample_residuals(system, group, gram, train, alpha, solution->fit, squares);

    double frobenius = 0, weights = 0, trace = 0; /* sums over the noise columns */
    for (size_t c = 0; c < system->width; c++) {
        const double *labels = system->labels + c * system->train->count, *column = alpha + c * n;
        const double norm = sqrt(sum_squares(column, n)), label_size = mean_square(labels, n);
        struct column_solution *out = &solution->columns[c];
        out->train_mse = (ridge * norm) * (ridge * norm) / (double)n;
        out->residual = label_size > 0 ? sqrt(squares[c] / label_size) : 0;
        out->perturbation = hypot(kernel_error * norm, sqrt(squares[c]));
        if (c >= system->width - system->white) {
            frobenius += out->perturbation * out->perturbation;
            weights += norm * norm;
            trace += sum_products(labels, column, n);
        }
    }
    free(squares);
    const double white = (double)system->white, entry_error = sqrt(frobenius / weights);
    /* With `weights` at 0 by underflow, inv(A) is tiny and the system is as sound as can be. */
    const bool sound =
        sqrt(frobenius / white) < FROBENIUS_LIMIT && (weights == 0 || entry_error * trace / white < TRACE_LIMIT);
    solution->status = sound ? RECORD_OK : RECORD_UNRESOLVED;
}
