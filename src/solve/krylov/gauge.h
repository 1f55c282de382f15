/* When an unfinished solve is good enough.
 *
 * A residual r puts the predictions off by S r, where S takes labels to predictions. The gain of S on a vector like r
 * is measured from the latest steps, which changed the residual and the predictions by known amounts, and is never
 * taken for less than its gain on noise, or on smooth labels, which is 1. Errors of size t change a mean square s^2 by
 * at most 2 s t + t^2. */
#ifndef TEMPERED_SOLVE_KRYLOV_GAUGE_H
#define TEMPERED_SOLVE_KRYLOV_GAUGE_H

#include "solve/krylov/scene.h"

/** A first look at the errors takes so many test points. */
static constexpr int GLANCE_POINTS = 256;

/** The gain is measured since an iterate whose residual was at least this many times as large. */
static constexpr double EARLIER_RATIO = 3.0;

enum role {
    ROLE_SIGNAL, /**< the clean labels */
    ROLE_NOISE,
    ROLE_WEIGHTS, /**< any labels whose weights are wanted, and not their predictions */
};

/** One column of a solve. Sizes are root mean squares. */
struct strand {
    enum role role;
    const double *target; /**< of a signal, at the test points */
    double label;
    double residual, peak; /**< the second is its largest entry */
    double focused;        /**< its size on the rows that have large weights, or 0 */
    double rounding;       /**< what rounded kernel values may hide of it */
    double earlier;        /**< the residual of an earlier iterate, or 0 */
    double wanted, change; /**< the size of what is wanted of the column, and of its change since then */
    /* Set by the gauge: */
    double goal;      /**< the residual at which another look is worthwhile */
    double shortfall; /**< the error of what is wanted */
};

struct gauge {
    double tolerance, safety;
    size_t n, width;
    struct strand *strands;
    double noise_gain; /**< for a block without noise, the size of what is wanted of noise */
};

enum finding { FINDING_MORE, FINDING_ENOUGH, FINDING_HOPELESS };

/** Collective. Sets the strands for a block of labels. `targets` are their part of the system's, or nullptr for
 * ROLE_WEIGHTS. */
struct gauge gauge_start(const struct system *system, struct rows rows, const double *labels, size_t width,
                         const double *const *targets);
void gauge_clear(struct gauge *gauge);

/** Collective. Sets each `residual` and `peak` from a block. */
void gauge_see_residuals(struct gauge *gauge, struct rows rows, const double *residuals);

/** Collective. Sets each `focused` from blocks of residuals and of weights. */
void gauge_see_weights(struct gauge *gauge, struct rows rows, const double *residuals, const double *weights);

/** Sets each `wanted` and `change` from predictions at the first `count` test points and from their changes, which
 *  follow them, all in columns of gram_padded(count). */
void gauge_see_predictions(struct gauge *gauge, size_t count, const double *predictions);

/** From the residuals alone: FINDING_ENOUGH means that every one has reached its goal. */
enum finding gauge_foresee(const struct gauge *gauge);

/** Sets each `shortfall` and `goal`. */
enum finding gauge_judge(struct gauge *gauge);

/** The largest residual, relative to its labels. */
double gauge_residual(const struct gauge *gauge);

/** The logarithm of the factor by which the residuals still have to fall. */
double gauge_distance(const struct gauge *gauge);

/** For predictions at all test points, as above, and the size of each column's weights. */
void gauge_describe(const struct gauge *gauge, double ridge, const double *weight_sizes, const double *predictions,
                    size_t count, struct column_solution *columns);

#endif
