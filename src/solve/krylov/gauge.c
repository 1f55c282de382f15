#include "solve/krylov/gauge.h"

#include <math.h>
#include <stdlib.h>

#include "base/sums.h"

/* The gain is raised by this over the square root of the number of test points, since a few can be unlucky. */
static constexpr double SCATTER = 6.0;

/* Of the error that is allowed. The shares of the tolerance and of the floor add up to 1. */
static constexpr double TOLERANCE_SHARE = 0.9;

/* Steps show nothing of a direction that they have not reached, and its gain may be huge. Noise has a part of about 1
 * in every direction, so none is left out once the whole residual of noise is well below 1. A direction that involves
 * only a few points shows sooner, as a peak. */
static constexpr double WHOLE_RESIDUAL_MAX = 0.3;
static constexpr double RESIDUAL_MAX = 1e-3;
static constexpr double PEAK_RATIO = 30.0;

/* On what the rows with large weights have above the others. */
static constexpr double FOCUS_WEIGHT = 4.0;

/* With fewer such rows than this, a few draws of noise say little of the gain, and their residual counts for more. */
static constexpr double FEW_ROWS = 8.0;

/* A residual this far below its goal needs no measured gain. */
static constexpr double FAR_BELOW = 0.01;

static double trusted_residual(const struct gauge *gauge) {
    return fmin(RESIDUAL_MAX, WHOLE_RESIDUAL_MAX / sqrt((double)gauge->n));
}

struct gauge gauge_start(const struct system *system, struct rows rows, const double *labels, size_t width,
                         const double *const *targets) {
    struct gauge gauge = {system->tolerance,
                          !targets ? 1.5 : 1 + SCATTER / sqrt((double)system->test->count),
                          rows.n,
                          width,
                          allocate(width, sizeof(struct strand)),
                          0};
    double *sizes = allocate_doubles(width, "sizes");
    rows_sizes(rows, labels, width, nullptr, sizes);
    for (size_t c = 0; c < width; c++) {
        struct strand *strand = &gauge.strands[c];
        const double *target = targets ? targets[c] : nullptr;
        *strand = (struct strand){!targets ? ROLE_WEIGHTS
                                  : target ? ROLE_SIGNAL
                                           : ROLE_NOISE,
                                  target, sizes[c], .goal = INFINITY};
        if (strand->role != ROLE_SIGNAL)
            strand->goal = strand->label * fmin(gauge.tolerance, trusted_residual(&gauge));
    }
    free(sizes);
    return gauge;
}

void gauge_clear(struct gauge *gauge) {
    free(gauge->strands);
    gauge->strands = nullptr;
}

void gauge_see_residuals(struct gauge *gauge, struct rows rows, const double *residuals) {
    double *sizes = allocate_doubles(2 * gauge->width, "sizes"), *peaks = sizes + gauge->width;
    rows_sizes(rows, residuals, gauge->width, nullptr, sizes);
    for (size_t c = 0; c < gauge->width; c++)
        peaks[c] = largest_size(residuals + c * rows.count, rows.count);
    group_max(rows.group, peaks, gauge->width);
    for (size_t c = 0; c < gauge->width; c++) {
        gauge->strands[c].residual = sizes[c];
        gauge->strands[c].peak = peaks[c];
    }
    free(sizes);
}

void gauge_see_predictions(struct gauge *gauge, size_t count, const double *predictions) {
    const size_t stride = gram_padded(count);
    for (size_t c = 0; c < gauge->width; c++) {
        struct strand *strand = &gauge->strands[c];
        const double *column = predictions + c * stride;
        const double squares =
            strand->target ? sum_pair_squares(column, -1, strand->target, count) : sum_squares(column, count);
        strand->wanted = sqrt(squares / (double)count);
        strand->change = sqrt(mean_square(column + gauge->width * stride, count));
    }
}

/* Where a few rows carry most of the weights of noise, as two points that nearly coincide do, they may carry most of
 * the risk too. Their own residual then decides, and single precision leaves one there that no step has shown. */
void gauge_see_weights(struct gauge *gauge, struct rows rows, const double *residuals, const double *weights) {
    double *focus = rows_new(rows, 1, nullptr, 0), *sums = allocate(gauge->width + 2, sizeof *sums);
    for (size_t c = 0; c < gauge->width; c++)
        for (size_t i = 0; gauge->strands[c].role != ROLE_SIGNAL && i < rows.count; i++)
            focus[i] += weights[i + c * rows.count] * weights[i + c * rows.count];
    double *total = sums + gauge->width, *squares = total + 1;
    *total = sum_values(focus, rows.count);
    *squares = sum_squares(focus, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        focus[i] = sqrt(focus[i]);
    for (size_t c = 0; c < gauge->width; c++)
        sums[c] = sum_weighted_squares(focus, residuals + c * rows.count, rows.count);
    group_sum(rows.group, sums, gauge->width + 2);
    const double share = fmin(1, *squares / *total / *total); /* of a typical one of those rows */
    for (size_t c = 0; c < gauge->width; c++)
        gauge->strands[c].focused = *total > 0 ? (1 + FEW_ROWS * share) * sqrt(sums[c] / *total) : 0;
    free(sums);
    free(focus);
}

/* The size that the residual counts with. */
static double visible(const struct strand *strand) {
    const double size = fmax(strand->residual, FOCUS_WEIGHT * (strand->focused - strand->residual));
    return strand->role == ROLE_NOISE ? fmax(size, strand->peak / PEAK_RATIO) : size;
}

static bool is_measured(const struct strand *strand) { return strand->earlier > 2 * strand->residual; }

static bool is_swamped(const struct gauge *gauge, const struct strand *strand) {
    return !isfinite(strand->residual + strand->rounding) ||
           (strand->role == ROLE_NOISE && strand->rounding > trusted_residual(gauge));
}

enum finding gauge_foresee(const struct gauge *gauge) {
    bool enough = true;
    for (const struct strand *strand = gauge->strands; strand < gauge->strands + gauge->width; strand++) {
        if (is_swamped(gauge, strand))
            return FINDING_HOPELESS;
        enough = enough && visible(strand) <= strand->goal * (is_measured(strand) ? 1 : FAR_BELOW);
    }
    return enough ? FINDING_ENOUGH : FINDING_MORE;
}

static double allowed_error(const struct gauge *gauge, const struct strand *strand) {
    const double label = strand->role == ROLE_SIGNAL ? strand->label : strand->role == ROLE_NOISE,
                 size = strand->wanted;
    const double square =
        fmax(TOLERANCE_SHARE * gauge->tolerance * size * size, (1 - TOLERANCE_SHARE) * ERROR_FLOOR * label * label);
    return square > 0 ? square / (sqrt(size * size + square) + size) : 0;
}

static double gain_on_noise(const struct gauge *gauge) {
    double squares = 0, labels = 0;
    for (const struct strand *strand = gauge->strands; strand < gauge->strands + gauge->width; strand++)
        if (strand->role == ROLE_NOISE) {
            squares += strand->wanted * strand->wanted;
            labels += strand->label * strand->label;
        }
    return labels > 0 ? sqrt(squares / labels) : gauge->noise_gain;
}

enum finding gauge_judge(struct gauge *gauge) {
    const double noise_gain = gauge->safety * gain_on_noise(gauge);
    double gain = fmax(noise_gain, gauge->strands->role == ROLE_WEIGHTS ? 0 : gauge->safety);
    for (const struct strand *strand = gauge->strands; strand < gauge->strands + gauge->width; strand++)
        if (is_measured(strand))
            gain = fmax(gain, gauge->safety * strand->change / (strand->earlier - strand->residual));
    enum finding finding = FINDING_ENOUGH;
    for (struct strand *strand = gauge->strands; strand < gauge->strands + gauge->width; strand++) {
        const double allowed = allowed_error(gauge, strand), hidden = noise_gain * strand->rounding;
        if (!isfinite(gain + allowed) || is_swamped(gauge, strand) || hidden > allowed)
            return FINDING_HOPELESS;
        strand->shortfall = gain * visible(strand) + hidden;
        strand->goal = fmin((allowed - hidden) / gain, strand->role == ROLE_NOISE ? trusted_residual(gauge) : INFINITY);
        finding = visible(strand) <= strand->goal ? finding : FINDING_MORE;
    }
    return finding;
}

double gauge_residual(const struct gauge *gauge) {
    double most = 0;
    for (const struct strand *strand = gauge->strands; strand < gauge->strands + gauge->width; strand++)
        most = fmax(most, strand->residual / strand->label);
    return most;
}

double gauge_distance(const struct gauge *gauge) {
    double ratio = 1;
    for (const struct strand *strand = gauge->strands; strand < gauge->strands + gauge->width; strand++)
        ratio = fmax(ratio, visible(strand) / strand->goal);
    return log(ratio);
}

void gauge_describe(const struct gauge *gauge, double ridge, const double *weight_sizes, const double *predictions,
                    size_t count, struct column_solution *columns) {
    for (size_t c = 0; c < gauge->width; c++) {
        const struct strand *strand = &gauge->strands[c];
        columns[c] = (struct column_solution){
            .prediction = predictions + c * gram_padded(count),
            .train_mse = (ridge * weight_sizes[c]) * (ridge * weight_sizes[c]),
            .residual = strand->label > 0 ? strand->residual / strand->label : 0,
            .shortfall = strand->shortfall,
        };
    }
}
