#include "solve/audit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"
#include "solve/evidence.h"

/* Lengths within this ratio of each other are even. */
static constexpr double EVEN = 2.0;

struct audit *audit_new(const struct system *system, const struct group *group, struct gram *gram,
                        const struct cloud *train, const struct cloud *test) {
    struct audit *audit = allocate(1, sizeof *audit);
    *audit = (struct audit){system,         group,         gram, train,
                            system->labels, system->width, 1,    .lengths = rounding_lengths(gram, train)};
    const size_t n = train->count;
    const double most = largest_size(audit->lengths, n);
    bool even = !system->noise_scales;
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

void audit_set_ridge(struct audit *audit, double ridge) {
    const size_t n = audit->train->count;
    if (audit->own_labels)
        evidence_probes(n, audit->lengths, ridge, audit->own_labels + audit->probes * n);
}

/* The residuals of the audited rows, in columns of AUDITED_ROWS. The caller frees them. */
static double *sample_residuals(const struct audit *audit, const double *alpha, const struct fit *fit) {
    const struct sample *train = audit->system->train;
    const size_t n = fit->n, count = audited_count(n), stride = gram_padded(count);
    double *sums = allocate_doubles(stride * audit->width, "residuals"),
           *residuals = allocate(AUDITED_ROWS * audit->width, sizeof *residuals);
    struct cloud *rows = audited_cloud(audit->system, n, audit->train);
    gram_expand(audit->gram, cloud_span(rows), cloud_span(audit->train),
                &(struct expansion){n, audit->width, alpha, sums}, 1, (size_t)audit->group->rank,
                (size_t)audit->group->size);
    group_sum(audit->group, sums, stride * audit->width);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0, row = audited_row(n, i); c < audit->width; c++)
            residuals[i + c * AUDITED_ROWS] =
                sums[i + c * stride] + (fit->ridge * alpha[row + c * n] - audit->labels[row + c * train->count]);
    free(sums);
    cloud_free(rows);
    return residuals;
}

void audit_solution(const struct audit *audit, const double *alpha, struct solution *solution) {
    const size_t n = solution->fit->n;
    const double ridge = solution->fit->ridge;
    double *residuals = sample_residuals(audit, alpha, solution->fit);
    const struct evidence evidence = {
        .order = n,
        .width = audit->width,
        .probes = audit->probes,
        .scaled = audit->own_labels != nullptr,
        .ridge = ridge,
        .lengths = audit->lengths,
        .rounding = hypot(audit->rounding, rounding_of_kernel(audit->system, audit->lengths, n)),
        .labels = audit->labels,
        .label_stride = audit->train->count,
        .alpha = alpha,
        .residuals = residuals,
    };
    evidence_weigh(&evidence, solution);
    free(residuals);
    for (size_t c = 0; ridge > 0 && c < audit->width; c++)
        solution->columns[c].train_mse = ridge * (ridge * mean_square(alpha + c * n, n));
    solution->test_scales = audit->test_lengths;
}
