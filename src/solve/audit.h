/* The evidence on the dense solver's solutions. */
#ifndef TEMPERED_SOLVE_AUDIT_H
#define TEMPERED_SOLVE_AUDIT_H

#include "solve/rounding.h"

struct audit {
    const struct system *system;
    const struct group *group;
    struct gram *gram;
    const struct cloud *train;
    /** What the solver must solve for: the system's labels, and then any probes of the audit's own. */
    const double *labels;
    size_t width, probes;
    double rounding; /**< of a solver that is coarser than the kernel values, relative to the lengths; or 0 */
    double *lengths; /**< sqrt k(x, x) for each training point */
    /* Only where those, or the noise, are uneven: */
    double *own_labels, *test_lengths;
};

/** Borrows its arguments. */
struct audit *audit_new(const struct system *system, const struct group *group, struct gram *gram,
                        const struct cloud *train, const struct cloud *test);
void audit_free(struct audit *audit);

/** Brings `labels` up to date; call it before solving with a ridge. */
void audit_set_ridge(struct audit *audit, double ridge);

/** Collective. From alpha (n x audit->width, on every rank), sets all of the solution but its predictions and gains. */
void audit_solution(const struct audit *audit, const double *alpha, struct solution *solution);

#endif
