#include "models/inits.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sums.h"

/* What a fit's draws have given so far. The arrays have columns of a value for each test point. */
struct gathering {
    size_t fit, draws;
    bool handed_back;
    struct record *records;
    const struct labels *labels; /* of the counted draws */
    size_t width;
    double *residual, *spread, *gain; /* means, but for the sum of the residuals' squared deviations */
    double *predictions;              /* means */
    /* The mean sum of squared deviations over all draws: of each sheet's residuals, and of each column's predictions.
     */
    double *clean_scatters, *scatters;
};

struct inits {
    const struct task *task;
    struct sink sink;
    struct gathering *gatherings; /* by fit */
};

size_t inits_needed(const struct task *task) {
    const size_t counted = task->model->init_draws;
    return counted == 1 && task->study->data.summary.has_signal ? 2 : larger(counted, 1);
}

double inits_bytes(const struct task *task, const struct labels *labels) {
    const size_t columns = labels->width + study_sheets(task->study, task->model) * (labels->outputs + 2);
    return task->model->init_draws
               ? sizeof(double) * (double)task->fit_count * (double)(task->study->data.summary.test_points * columns)
               : 0;
}

static int compare_gatherings(const void *a, const void *b) {
    return COMPARE(((const struct gathering *)a)->fit, ((const struct gathering *)b)->fit);
}

struct inits *inits_new(const struct task *task, struct sink sink) {
    struct inits *inits = allocate(1, sizeof *inits);
    *inits = (struct inits){task, sink, allocate(task->fit_count, sizeof(struct gathering))};
    for (size_t i = 0; i < task->fit_count; i++)
        inits->gatherings[i].fit = task->fits[i];
    qsort(inits->gatherings, task->fit_count, sizeof *inits->gatherings, compare_gatherings);
    return inits;
}

void inits_free(struct inits *inits) {
    for (size_t i = 0; i < inits->task->fit_count; i++) {
        free(inits->gatherings[i].records);
        free(inits->gatherings[i].residual);
    }
    free(inits->gatherings);
    free(inits);
}

static struct gathering *gathering_of(const struct inits *inits, size_t fit) {
    return bsearch(&(struct gathering){.fit = fit}, inits->gatherings, inits->task->fit_count,
                   sizeof *inits->gatherings, compare_gatherings);
}

/* Welford's step for draw `count`. Returns the mean of what it adds to the squared deviations, and adds that to
 * `squares` unless they are nullptr. A draw that is not counted leaves the means as they are. */
static double add_values(double *means, double *squares, const double *values, size_t m, size_t count, bool counted) {
    double sum = 0;
    for (size_t i = 0; i < m; i++) {
        const double step = values[i] - means[i], added = count > 1 ? step * step * (1 - 1 / (double)count) : 0;
        sum += added;
        means[i] += counted ? step / (double)count : 0;
        if (squares)
            squares[i] += added;
    }
    return sum / (double)m;
}

static void start_points(struct gathering *gathering, const struct outcome *outcome, size_t sheets) {
    const size_t m = outcome->labels->test_count, outputs = outcome->labels->outputs;
    gathering->width = outcome->width;
    gathering->residual = allocate(((outputs + 2) * sheets + outcome->width) * (m + 1), sizeof(double));
    gathering->spread = gathering->residual + sheets * outputs * m;
    gathering->gain = gathering->spread + sheets * m;
    gathering->predictions = gathering->gain + sheets * m;
    gathering->scatters = gathering->predictions + outcome->width * m;
    gathering->clean_scatters = gathering->scatters + outcome->width;
}

static void add_points(struct gathering *gathering, const struct outcome *outcome, size_t sheets, bool counted) {
    const size_t count = gathering->draws, m = outcome->labels->test_count, outputs = outcome->labels->outputs;
    if (!gathering->residual)
        start_points(gathering, outcome, sheets);
    for (size_t at = 0; at < sheets * outputs; at++)
        gathering->clean_scatters[at / outputs] +=
            add_values(gathering->residual + at * m, gathering->spread + at / outputs * m,
                       outcome->mean_residual + at * m, m, count, counted);
    if (!counted)
        return;
    add_values(gathering->gain, nullptr, outcome->noise_gain, sheets * m, count, true);
    for (size_t c = 0; c < gathering->width; c++)
        gathering->scatters[c] +=
            add_values(gathering->predictions + c * m, nullptr, outcome->columns[c].prediction, m, count, true);
}

/* The first failure stands for all. */
static void add_record(struct record *sum, const struct record *record, size_t count, bool counted) {
    const double seconds = sum->seconds + record->seconds, share = counted / (double)count;
    if (count == 1 || (record_has_figures(sum) && !record_has_figures(record))) {
        *sum = *record;
    } else if (record_has_figures(sum) && counted) {
        sum->excess += share * (record->excess - sum->excess);
        sum->excess_clean += share * (record->excess_clean - sum->excess_clean);
        sum->variance_noise += share * (record->variance_noise - sum->variance_noise);
        sum->train_mse += share * (record->train_mse - sum->train_mse);
        sum->error += share * (record->error - sum->error);
        sum->error_clean += share * (record->error_clean - sum->error_clean);
        sum->reason = record->reason ? record->reason : sum->reason;
        sum->residual = fmax(sum->residual, record->residual);
        sum->error_estimate = fmax(sum->error_estimate, record->error_estimate);
        sum->solver = record->precision > sum->precision ? record->solver : sum->solver;
        sum->precision = record->precision > sum->precision ? record->precision : sum->precision;
        sum->status = record->status == RECORD_MIN_NORM ? record->status : sum->status;
    }
    sum->seconds = seconds;
}

static void split_variance(const struct gathering *gathering, size_t level, struct record *record) {
    const struct labels *labels = gathering->labels;
    const struct interval columns = labels_noise_columns(labels, level, gathering->width);
    const double freedom = fmax(1, (double)gathering->draws - 1), variance = labels_variance(labels, level);
    const double noisy =
        variance > 0 ? variance * mean(gathering->scatters + columns.first, columns.count) / freedom : 0;
    record->variance_init = gathering->clean_scatters[labels->classes ? level : 0] / freedom + noisy;
    record->variance_noise -= noisy;
}

static void pass_on(const struct inits *inits, struct gathering *gathering, struct outcome outcome) {
    const size_t m = outcome.labels->test_count, sheets = study_sheets(inits->task->study, outcome.model);
    for (size_t level = 0; level < outcome.labels->levels->count; level++)
        if (record_has_figures(&gathering->records[level]))
            split_variance(gathering, level, &gathering->records[level]);
    struct column_solution *columns = allocate(gathering->width, sizeof *columns);
    for (size_t c = 0; c < gathering->width; c++)
        columns[c].prediction = gathering->predictions + c * m;
    for (size_t i = 0; gathering->residual && i < sheets * m; i++)
        gathering->spread[i] /= (double)gathering->draws;
    outcome.labels = gathering->labels;
    outcome.width = gathering->width;
    outcome.records = gathering->records;
    outcome.mean_residual = gathering->residual;
    outcome.noise_gain = gathering->gain;
    outcome.init_spread = gathering->spread;
    outcome.columns = columns;
    inits->sink.take(inits->sink.context, &outcome);
    free(columns);
}

static void take(void *context, const struct outcome *outcome) {
    const struct inits *inits = context;
    const size_t levels = outcome->model->axes[AXIS_NOISE].count;
    struct gathering *gathering = gathering_of(inits, outcome->fit);
    const bool counted = ++gathering->draws <= outcome->model->init_draws;
    if (!gathering->records) {
        gathering->records = allocate(levels, sizeof(struct record));
        gathering->labels = outcome->labels;
    }
    for (size_t i = 0; i < levels; i++)
        add_record(&gathering->records[i], &outcome->records[i], gathering->draws, counted);
    if (outcome->mean_residual)
        add_points(gathering, outcome, study_sheets(inits->task->study, outcome->model), counted);
    if (gathering->draws == inits_needed(inits->task))
        pass_on(inits, gathering, *outcome);
}

static void rest(void *context) {
    const struct inits *inits = context;
    if (inits->sink.rest)
        inits->sink.rest(inits->sink.context);
}

/* The larger group solves every draw of the fit again. */
static void hand_back(void *context, size_t fit, size_t trial, enum stage stage) {
    const struct inits *inits = context;
    struct gathering *gathering = gathering_of(inits, fit);
    if (!gathering->handed_back)
        inits->sink.hand_back(inits->sink.context, fit, trial, stage);
    gathering->handed_back = true;
}

struct sink inits_sink(struct inits *inits) { return (struct sink){take, rest, hand_back, inits, inits->sink.watcher}; }
