#include "models/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

/* The error estimate is this many standard deviations of the modelled rounding errors. */
#define SAFETY 6.0

/* Labels are off by up to so many times their measured rounding. */
#define LABEL_SAFETY 3.0

/* The clean labels' share of each figure, or that of noise 1. */
struct part {
    double excess, train_mse;
    double label_square, residual_square;
    double error, label_error; /* of excess: from solving, and from the labels' own rounding */
};

/* How the mean square of v, which has a value at each test point, answers to errors. Those of size p add p f(e) to v,
 * with e random like the probes' labels, and so 2p mean(v f(e)) to first order. Rounding in the sum that forms v adds
 * an independent error at each test point. Returns the deviation of both for p = 1/2. Probe `own` is not independent of
 * v, and is left out. */
static double sensitivity(const double *v, const struct solution *solution, size_t own, size_t m) {
    if (!solution->probes)
        return 0;
    const double *scales = solution->test_scales;
    double deviation = sqrt(scales ? sum_weighted_squares(scales, v, m) : sum_squares(v, m));
    for (size_t c = 0; c < PROBES; c++)
        if (c != own)
            deviation =
                hypot(deviation, sum_products(v, solution->probes[c].prediction, m) / sqrt(PROBES - (own < PROBES)));
    return deviation / (double)m;
}

/* The mean square of what errors of size 1 add to a prediction. */
static double error_gain_of(const struct solution *solution, size_t m) {
    double gain = solution->test_scales ? mean_square(solution->test_scales, m) : 1;
    for (size_t c = 0; solution->probes && c < PROBES; c++)
        gain += mean_square(solution->probes[c].prediction, m) / PROBES;
    return gain;
}

static double square_error(double perturbation, double sensitivity, double error_gain) {
    return SAFETY * perturbation * (2 * sensitivity + perturbation * error_gain);
}

/* The most that errors of size `shortfall` change a mean square. */
static double shortfall_error(double shortfall, double square) { return shortfall * (2 * sqrt(square) + shortfall); }

static size_t noise_columns(const struct system *system, const struct solution *solution) {
    return system->draws ? system->draws : smaller(PROBES, solution->width - 1);
}

static struct part score_noise(const struct system *system, const struct solution *solution, double error_gain,
                               double *gain) {
    const size_t m = system->test->count, used = noise_columns(system, solution);
    const struct column_solution *noise = solution->columns + 1;
    const double share = 1 / (double)used;
    struct part part = {.label_square = 1};
    double perturbation_square = 0, mean_sensitivity = 0;
    memset(gain, 0, m * sizeof *gain);
    for (size_t c = 0; c < used; c++) {
        const double *prediction = noise[c].prediction;
#pragma omp simd
        for (size_t i = 0; i < m; i++)
            gain[i] += share * prediction[i] * prediction[i];
        part.train_mse += share * noise[c].train_mse;
        part.residual_square += share * noise[c].residual * noise[c].residual;
        if (noise[c].shortfall > 0)
            part.error += share * shortfall_error(noise[c].shortfall, mean_square(prediction, m));
        perturbation_square += share * noise[c].perturbation * noise[c].perturbation;
    }
    for (size_t c = 0; c < smaller(used, PROBES / 2); c++)
        mean_sensitivity = hypot(mean_sensitivity, sensitivity(noise[c].prediction, solution, c, m) /
                                                       sqrt((double)smaller(used, PROBES / 2)));
    part.excess = mean(gain, m);
    part.error += square_error(sqrt(perturbation_square), mean_sensitivity, error_gain);
    if (system->exact) {
        const double sampled = part.excess;
        memcpy(gain, solution->noise_gain, m * sizeof *gain);
        part.excess = mean(gain, m);
        part.train_mse = solution->train_gain;
        if (!solution->probes && sampled > 0)
            part.error *= solution->gain_error > 0 ? 0 : part.excess / sampled;
        else if (part.excess > sampled && sampled > 0) /* the probes happened to miss the directions that matter */
            part.error *= pow(part.excess / sampled, 1.5);
        part.error += solution->gain_error;
    }
    return part;
}

static struct part score_signal(const struct system *system, const struct solution *solution, double error_gain,
                                double noise_gain, double *residual) {
    const size_t m = system->test->count;
    const struct column_solution *clean = solution->columns;
    for (size_t i = 0; i < m; i++)
        residual[i] = clean->prediction[i] - system->test->y[i];
    const double excess = mean_square(residual, m), label_square = mean_square(system->labels, solution->fit->n);
    return (struct part){
        .excess = excess,
        .train_mse = clean->train_mse,
        .label_square = label_square,
        .residual_square = clean->residual * clean->residual * label_square,
        .error = square_error(clean->perturbation, sensitivity(residual, solution, PROBES, m), error_gain) +
                 shortfall_error(clean->shortfall, excess),
        .label_error = system->label_rounding > 0
                           ? shortfall_error(LABEL_SAFETY * system->label_rounding * sqrt(noise_gain), excess)
                           : 0,
    };
}

/* At noise 0 that part does not count, even if it is infinite. */
static double with_noise(double variance, double signal, double noise) {
    return variance > 0 ? signal + variance * noise : signal;
}

/* The cross term of the two parts has mean zero over the noise, and is left out. */
static void combine(const struct part *signal, const struct part *noise, double sigma, double tolerance,
                    struct record *record) {
    const double variance = sigma * sigma, label_square = signal->label_square + variance;
    const double excess = with_noise(variance, signal->excess, noise->excess),
                 train_mse = with_noise(variance, signal->train_mse, noise->train_mse);
    const double solving = with_noise(variance, signal->error, noise->error), error = solving + signal->label_error;
    if (!isfinite(excess + train_mse)) {
        record->status = RECORD_NOT_FINITE;
        return;
    }
    record->residual = label_square > 0
                           ? sqrt(with_noise(variance, signal->residual_square, noise->residual_square) / label_square)
                           : 0;
    record->error_estimate = error == 0 ? 0 : error / excess;
    const double allowed = fmax(tolerance * excess, ERROR_FLOOR * label_square);
    if (!(error <= allowed)) {
        record->status = RECORD_UNRESOLVED;
        record->reason = solving <= allowed / 2 ? REASON_LABELS : REASON_NONE;
        return;
    }
    record->excess = excess;
    record->excess_clean = signal->excess;
    record->variance_noise = with_noise(variance, 0, noise->excess);
    record->train_mse = train_mse;
}

/* Whether a figure that overflowed might not with more bits. */
static bool may_be_rounding(const struct system *system, const struct solution *solution) {
    return solution->precision != PRECISION_MULTI &&
           isfinite(sum_squares(system->labels, solution->fit->n) + sum_squares(system->test->y, system->test->count));
}

bool score_solution(const struct task *task, size_t trial, const struct system *system, const struct solution *solution,
                    double seconds, enum reason obstacle, struct sink sink) {
    const struct setting *levels = &task->model->axes[AXIS_NOISE];
    const size_t m = system->test->count;
    double *residual = allocate_doubles(2 * m, "residuals"), *gain = residual + m;
    struct record *records = allocate(levels->count, sizeof *records);
    struct outcome outcome = {.model = task->model, .fit = solution->fit->tag, .trial = trial, .records = records};
    struct part signal = {0}, noise = {0};
    if (solution->status == RECORD_OK) {
        const double error_gain = error_gain_of(solution, m);
        noise = score_noise(system, solution, error_gain, gain);
        signal = score_signal(system, solution, error_gain, noise.excess, residual);
    }
    bool final = true;
    for (struct record *record = records; record < records + levels->count; record++) {
        *record = record_missing;
        record->seconds = seconds / (double)levels->count;
        record->solver = (uint8_t)solution->solver;
        record->iterations = solution->iterations;
        record->precision = (uint8_t)solution->precision;
        record->status =
            (uint8_t)(solution->status == RECORD_OK && solution->singular ? RECORD_MIN_NORM : solution->status);
        if (solution->status == RECORD_OK)
            combine(&signal, &noise, levels->values[record - records].number, task->study->tolerance, record);
        if (record_has_figures(record)) {
            outcome.mean_residual = residual;
            outcome.noise_gain = gain;
            outcome.noise_columns = noise_columns(system, solution);
            outcome.columns = solution->columns;
        } else if (record->status == RECORD_NOT_FINITE) {
            final = final && (obstacle || !may_be_rounding(system, solution));
        } else if (!record->reason) {
            record->reason = (uint8_t)obstacle;
            final = obstacle != REASON_NONE;
        }
    }
    if (final)
        sink.take(sink.context, &outcome);
    free(records);
    free(residual);
    return final;
}
