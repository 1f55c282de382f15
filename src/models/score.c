#include "models/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"
#include "models/mistakes.h"

/* The error estimate is this many standard deviations of the modelled rounding errors. */
static constexpr double SAFETY = 6.0;

/* Labels are off by up to so many times their measured rounding. */
static constexpr double LABEL_SAFETY = 3.0;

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

/* One solution, while it is scored. */
struct marking {
    const struct scoring *scoring;
    const struct solution *solution;
    double error_gain;
    const double **columns; /* of the labels: only the clean ones, with their residuals */
    struct part *signals;   /* for each part of the clean code */
    double *residuals;      /* likewise, at the test points */
};

static struct part score_noise(const struct marking *marking, size_t level, double *gain) {
    const struct labels *labels = marking->scoring->labels;
    const struct solution *solution = marking->solution;
    const struct interval columns = labels_noise_columns(labels, level, solution->width);
    const size_t m = labels->test_count, used = columns.count;
    const struct column_solution *noise = solution->columns + columns.first;
    const double share = 1 / (double)larger(used, 1), error_gain = marking->error_gain;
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
        mean_sensitivity = hypot(mean_sensitivity,
                                 sensitivity(noise[c].prediction, solution, smaller(columns.first + c - 1, PROBES), m) /
                                     sqrt((double)smaller(used, PROBES / 2)));
    part.excess = mean(gain, m);
    part.error += square_error(sqrt(perturbation_square), mean_sensitivity, error_gain);
    if (labels->exact) {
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

static struct part score_signal(const struct marking *marking, size_t column, double *residual) {
    const struct system *system = marking->scoring->system;
    const struct solution *solution = marking->solution;
    const size_t m = marking->scoring->labels->test_count;
    const struct column_solution *clean = solution->columns + column;
    const double *target = marking->scoring->labels->targets[column];
    for (size_t i = 0; i < m; i++)
        residual[i] = clean->prediction[i] - target[i];
    const double excess = mean_square(residual, m),
                 label_square =
                     system ? mean_square(system->labels + column * system->train->count, solution->fit->n) : 0;
    return (struct part){
        .excess = excess,
        .train_mse = clean->train_mse,
        .label_square = label_square,
        .residual_square = clean->residual * clean->residual * label_square,
        .error = square_error(clean->perturbation, sensitivity(residual, solution, PROBES, m), marking->error_gain) +
                 shortfall_error(clean->shortfall, excess),
    };
}

/* That of the mean labels at a level. */
static struct part signal_at(const struct marking *marking, size_t level, double noise_gain) {
    const struct labels *labels = marking->scoring->labels;
    struct part sum = {0};
    for (size_t part = 0; part < labels->outputs; part++) {
        const struct part *own = &marking->signals[part];
        const double weight = pow(labels_shrinkage(labels, level, part), 2);
        sum = (struct part){sum.excess + weight * own->excess, sum.train_mse + weight * own->train_mse,
                            sum.label_square + weight * own->label_square,
                            sum.residual_square + weight * own->residual_square,
                            .error = sum.error + weight * own->error};
    }
    const double rounding = marking->scoring->system ? marking->scoring->system->label_rounding : 0;
    sum.label_error = rounding > 0 ? shortfall_error(LABEL_SAFETY * rounding * sqrt(noise_gain), sum.excess) : 0;
    return sum;
}

/* At noise 0 that part does not count, even if it is infinite. */
static double with_noise(double variance, double signal, double noise) {
    return variance > 0 ? signal + variance * noise : signal;
}

/* The cross term of the two parts has mean zero over the noise, and is left out. */
static void combine(const struct part *signal, const struct part *noise, double variance, double tolerance,
                    struct record *record) {
    const double label_square = signal->label_square + variance;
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
    return system && solution->precision != PRECISION_MULTI &&
           isfinite(sum_squares(system->labels, solution->fit->n) + sum_squares(system->test->y, system->test->count));
}

static void mark(const struct scoring *scoring, const struct solution *solution, struct record *records,
                 double *residuals, double *gains) {
    const struct labels *labels = scoring->labels;
    const size_t m = labels->test_count, outputs = labels->outputs;
    const struct marking marking = {scoring,
                                    solution,
                                    error_gain_of(solution, m),
                                    allocate(labels->width, sizeof *marking.columns),
                                    allocate(outputs, sizeof(struct part)),
                                    allocate_doubles(outputs * m, "residuals")};
    for (size_t part = 0; part < outputs; part++) {
        const size_t column = labels_clean_column(labels, part);
        marking.signals[part] = score_signal(&marking, column, marking.residuals + part * m);
        marking.columns[column] = marking.residuals + part * m;
    }
    struct part signal = {0}, noise = {0};
    bool any = false;
    for (size_t level = 0; level < labels->levels->count; level++) {
        if (level == 0 || labels->classes) {
            noise = score_noise(&marking, level, gains + level * m);
            signal = signal_at(&marking, level, noise.excess);
            labels_decode(labels, marking.columns, m, level, LABELS_MEAN, residuals + level * outputs * m);
        }
        combine(&signal, &noise, labels_variance(labels, level), scoring->task->study->tolerance, &records[level]);
        any = any || record_has_figures(&records[level]);
    }
    const struct kernel *kernel = scoring->system ? scoring->system->kernel : nullptr;
    if (any && labels->classes && scoring->task->study->noise_draws != NOISE_EXACT)
        mistakes_count(labels, solution, kernel && (kernel->type->logarithm || solution_is_rounded(solution)), records);
    free(marking.residuals);
    free(marking.signals);
    free(marking.columns);
}

bool score_solution(const struct scoring *scoring, const struct solution *solution, double seconds,
                    enum reason obstacle) {
    const struct task *task = scoring->task;
    const struct labels *labels = scoring->labels;
    const size_t levels = labels->levels->count, values = study_sheets(task->study, task->model) * labels->test_count;
    double *gains = allocate_doubles((1 + labels->outputs) * values, "residuals"), *residuals = gains + values;
    struct record *records = allocate(levels, sizeof *records);
    struct outcome outcome = {task->model, solution->fit->tag, scoring->trial, records, .labels = labels};
    for (struct record *record = records; record < records + levels; record++) {
        *record = record_missing;
        record->seconds = seconds / (double)levels;
        record->solver = solution->solver;
        record->iterations = solution->iterations;
        record->precision = solution->precision;
        record->status = solution->status == RECORD_OK && solution->singular ? RECORD_MIN_NORM : solution->status;
    }
    if (solution->status == RECORD_OK)
        mark(scoring, solution, records, residuals, gains);
    bool final = true;
    for (struct record *record = records; record < records + levels; record++)
        if (record_has_figures(record)) {
            final = final && !(record->reason == REASON_VANISHING && solution_is_rounded(solution));
            outcome.mean_residual = residuals;
            outcome.noise_gain = gains;
            outcome.columns = solution->columns;
            outcome.width = smaller(labels->width, solution->width);
        } else if (record->status == RECORD_NOT_FINITE) {
            final = final && (obstacle || !may_be_rounding(scoring->system, solution));
        } else if (!record->reason) {
            record->reason = obstacle;
            final = final && obstacle != REASON_NONE;
        }
    if (final)
        scoring->sink.take(scoring->sink.context, &outcome);
    free(records);
    free(gains);
    return final;
}
