#include "models/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

/* The error estimate is this many standard deviations of the modelled rounding errors. */
#define SAFETY 6.0

/* The clean labels' share of each figure, or that of noise 1. */
struct part {
    double excess, train_mse;
    double label_square, residual_square;
    double error; /* of excess */
};

/* How the mean square of v, which has a value at each test point, answers to errors. Those of size p add p f(e) to v,
 * with e random like the probes' labels, and so 2p mean(v f(e)) to first order. Rounding in the sum that forms v adds
 * an independent error at each test point. Returns the variance of both for p = 1/2. Probe `own` is not independent of
 * v, and is left out. */
static double sensitivity(const double *v, const struct solution *solution, size_t own, size_t m) {
    if (!solution->probes)
        return 0;
    double overlaps = 0;
    for (size_t c = 0; c < PROBES; c++) {
        const double overlap = c == own ? 0 : sum_products(v, solution->probes[c].prediction, m);
        overlaps += overlap * overlap / (PROBES - (own < PROBES));
    }
    const double *scales = solution->test_scales;
    return (overlaps + (scales ? sum_weighted_squares(scales, v, m) : sum_squares(v, m))) / (double)m / (double)m;
}

/* The mean square of what errors of size 1 add to a prediction. */
static double error_gain_of(const struct solution *solution, size_t m) {
    double gain = solution->test_scales ? mean_square(solution->test_scales, m) : 1;
    for (size_t c = 0; solution->probes && c < PROBES; c++)
        gain += mean_square(solution->probes[c].prediction, m) / PROBES;
    return gain;
}

static double square_error(double perturbation, double sensitivity, double error_gain) {
    return SAFETY * perturbation * (2 * sqrt(sensitivity) + perturbation * error_gain);
}

/* The most that errors of size `shortfall` change a mean square. */
static double shortfall_error(double shortfall, double square) { return shortfall * (2 * sqrt(square) + shortfall); }

static struct part score_noise(const struct system *system, const struct solution *solution, double error_gain,
                               double *gain) {
    const size_t m = system->test->count, used = system->draws ? system->draws : smaller(PROBES, solution->width - 1);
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
        mean_sensitivity += sensitivity(noise[c].prediction, solution, c, m) / (double)smaller(used, PROBES / 2);
    part.excess = mean(gain, m);
    part.error += square_error(sqrt(perturbation_square), mean_sensitivity, error_gain);
    if (system->exact) {
        const double sampled = part.excess;
        memcpy(gain, solution->noise_gain, m * sizeof *gain);
        part.excess = mean(gain, m);
        part.train_mse = solution->train_gain;
        if (solution->gain_error > 0)
            part.error = solution->gain_error;
        else if (!solution->probes && sampled > 0)
            part.error *= part.excess / sampled;
        else if (part.excess > sampled) /* the probes happened to miss the directions that matter */
            part.error *= pow(part.excess / sampled, 1.5);
    }
    return part;
}

static struct part score_signal(const struct system *system, const struct solution *solution, double error_gain,
                                double *residual) {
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
    };
}

/* The cross term of the two parts has mean zero over the noise, and is left out. */
static void combine(const struct part *signal, const struct part *noise, double sigma, double tolerance,
                    struct record *record) {
    const double variance = sigma * sigma;
    const double excess = signal->excess + variance * noise->excess, error = signal->error + variance * noise->error;
    const double train_mse = signal->train_mse + variance * noise->train_mse;
    const double label_square = signal->label_square + variance;
    if (!isfinite(excess + train_mse)) {
        record->status = RECORD_NOT_FINITE;
        return;
    }
    record->residual =
        label_square > 0 ? sqrt((signal->residual_square + variance * noise->residual_square) / label_square) : 0;
    record->error_estimate = error == 0 ? 0 : error / excess;
    if (!(error <= fmax(tolerance * excess, ERROR_FLOOR * label_square))) {
        record->status = RECORD_UNRESOLVED;
        return;
    }
    record->excess = excess;
    record->excess_clean = signal->excess;
    record->variance_noise = variance * noise->excess;
    record->train_mse = train_mse;
}

void score_solution(const struct task *task, size_t trial, const struct system *system, const struct solution *solution,
                    double seconds, struct sink sink) {
    const struct setting *levels = &task->model->axes[AXIS_NOISE];
    const size_t m = system->test->count;
    double *residual = allocate_doubles(2 * m, "residuals"), *gain = residual + m;
    struct record *records = allocate(levels->count, sizeof *records);
    struct outcome outcome = {.model = task->model, .fit = solution->fit->tag, .trial = trial, .records = records};
    struct part signal = {0}, noise = {0};
    if (solution->status == RECORD_OK) {
        const double error_gain = error_gain_of(solution, m);
        signal = score_signal(system, solution, error_gain, residual);
        noise = score_noise(system, solution, error_gain, gain);
    }
    for (size_t i = 0; i < levels->count; i++) {
        records[i] = record_missing;
        records[i].seconds = seconds / (double)levels->count;
        records[i].solver = (uint8_t)solution->solver;
        records[i].iterations = solution->iterations;
        records[i].precision = (uint8_t)solution->precision;
        records[i].status = (uint8_t)solution->status;
        if (solution->status == RECORD_OK)
            combine(&signal, &noise, levels->values[i].number, task->study->tolerance, &records[i]);
        if (record_has_figures(&records[i])) {
            outcome.mean_residual = residual;
            outcome.noise_gain = gain;
            outcome.columns = solution->columns;
        }
    }
    sink.take(sink.context, &outcome);
    free(records);
    free(residual);
}
