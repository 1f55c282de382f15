#include "models/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

/* The error estimate is this many standard deviations of the modelled rounding errors. */
#define SAFETY 6.0

/* An excess risk need not be known better than this share of the labels' mean square. */
#define ERROR_FLOOR 1e-12

/* The clean labels' share of each figure, or that of noise 1. */
struct part {
    double excess, train_mse;
    double label_square, residual_square;
    double error; /* of excess */
};

/* Errors of size p in the labels add p f(e) to a prediction, with e standard normal, and so 2p mean(v f(e)) +
 * p^2 mean(f(e)^2) to the mean square of v. The probes are samples of f(e). Rounding in the sum that forms the
 * prediction adds p at each test point independently. */
static double square_error(double perturbation, double overlap_square, double square, double gain, size_t m) {
    const double first = 2 * perturbation * sqrt(overlap_square + square / (double)m);
    return SAFETY * (first + perturbation * perturbation * (1 + gain));
}

/* The mean over the probes, other than v itself, of mean(v f(e))^2. */
static double overlap_square(const double *v, const struct column_solution *probes, size_t m) {
    double sum = 0, count = 0;
    for (size_t c = 0; c < PROBES; c++)
        if (probes[c].prediction != v) {
            const double overlap = sum_products(v, probes[c].prediction, m) / (double)m;
            sum += overlap * overlap;
            count++;
        }
    return sum / count;
}

static struct part score_noise(const struct system *system, const struct solution *solution, size_t draws,
                               double *gain) {
    const size_t m = system->test->count, used = draws == NOISE_EXACT ? PROBES : draws;
    const struct column_solution *noise = solution->columns + 1;
    const double share = 1 / (double)used;
    struct part part = {.label_square = 1};
    double perturbation_square = 0, overlap = 0;
    memset(gain, 0, m * sizeof *gain);
    for (size_t c = 0; c < used; c++) {
        const double *prediction = noise[c].prediction;
#pragma omp simd
        for (size_t i = 0; i < m; i++)
            gain[i] += share * prediction[i] * prediction[i];
        part.train_mse += share * noise[c].train_mse;
        part.residual_square += share * noise[c].residual * noise[c].residual;
        perturbation_square += share * noise[c].perturbation * noise[c].perturbation;
    }
    for (size_t c = 0; c < smaller(used, PROBES / 2); c++)
        overlap += overlap_square(noise[c].prediction, noise, m) / (double)smaller(used, PROBES / 2);
    part.excess = mean(gain, m);
    part.error = square_error(sqrt(perturbation_square), overlap, part.excess, part.excess, m);
    if (system->exact) {
        const double sampled = part.excess;
        memcpy(gain, solution->noise_gain, m * sizeof *gain);
        part.excess = mean(gain, m);
        part.train_mse = solution->train_gain;
        if (part.excess > sampled) /* the probes happened to miss the directions that matter */
            part.error *= pow(part.excess / sampled, 1.5);
    }
    return part;
}

static struct part score_signal(const struct system *system, const struct solution *solution, double *residual) {
    const size_t m = system->test->count;
    const struct column_solution *clean = solution->columns, *probes = clean + 1;
    for (size_t i = 0; i < m; i++)
        residual[i] = clean->prediction[i] - system->test->y[i];
    double gain = 0;
    for (size_t c = 0; c < PROBES; c++)
        gain += mean_square(probes[c].prediction, m) / PROBES;
    const double excess = mean_square(residual, m), label_square = mean_square(system->labels, solution->fit->n);
    return (struct part){
        .excess = excess,
        .train_mse = clean->train_mse,
        .label_square = label_square,
        .residual_square = clean->residual * clean->residual * label_square,
        .error = square_error(clean->perturbation, overlap_square(residual, probes, m), excess, gain, m),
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
                    enum solver_code solver, double seconds, struct sink sink) {
    const struct setting *levels = &task->model->axes[AXIS_NOISE];
    const size_t m = system->test->count;
    double *residual = allocate_doubles(2 * m, "residuals"), *gain = residual + m;
    struct record *records = allocate(levels->count, sizeof *records);
    struct outcome outcome = {.model = task->model, .fit = solution->fit->tag, .trial = trial, .records = records};
    struct part signal = {0}, noise = {0};
    if (solution->status == RECORD_OK) {
        signal = score_signal(system, solution, residual);
        noise = score_noise(system, solution, smaller(task->study->noise_draws, system->white), gain);
    }
    for (size_t i = 0; i < levels->count; i++) {
        records[i] = record_missing;
        records[i].seconds = seconds / (double)levels->count;
        records[i].solver = (uint8_t)solver;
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
