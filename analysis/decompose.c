/* In trial t at test point j, with r the mean residual and g the noise gain, the loss is e = r^2 + s + sigma^2 g,
 * where s is the spread among a method's own random draws. What the sample variance of r over trials leaves of r^2 is
 * unbiased for bias2. That variance is variance_data, and the draws' variance over their number. With several outputs,
 * squares are summed over them. In classification sigma^2 is the Bayes risk, and each flip rate has its own r, s and g.
 */
#include "analysis/decompose.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/curve.h"
#include "base/memory.h"
#include "base/sums.h"

/* Values at test points that are read at a time. */
static constexpr int BLOCK = 1 << 18;

/* They are in single precision. If they miss the records' mean by more than this, they were out of its range. */
static constexpr double POINTS_AGREE = 1e-5;

/* Fits whose moments are kept for the next noise level. */
static constexpr int KEPT_MAX = 1 << 17;

/* Sums of the squares and the product of r^2 + s and g. */
struct products {
    double rr, rg, gg;
};

/* From which every noise level's figures of a fit follow. */
struct moments {
    uint64_t key; /* of the fit, and of the trials that have figures */
    size_t m, trials;
    double scatter, spread; /* the sums of (r - mean)^2 and of s */
    double square, gain;    /* the means of r^2 + s and g */
    struct products total;
    struct products between; /* of the test points' means over the trials, less those two */
};

struct decomposer {
    const struct store *store;
    const struct model *model;
    size_t m, outputs;
    size_t sheets, room; /* of a row, and that can be at hand */
    size_t first, count; /* the sheets at hand */
    float *values[POINT_KINDS];
    double *mean;            /* of r, for each output and test point */
    double *losses;          /* one trial's r^2 + s */
    double *squares, *gains; /* the sums of r^2 + s and g, at each test point */
    size_t kept_count;
    struct moments *kept;
};

/* A row's other sheets are wanted much later, so then none is read ahead. */
struct decomposer *decomposer_new(const struct store *store, const struct model *model) {
    const struct study *study = &store->job->study;
    const size_t m = study->data.summary.test_points, outputs = labels_outputs(study->data.summary.classes),
                 sheets = study_sheets(study, model), room = sheets > 1 ? 1 : BLOCK / (m * outputs) + 1;
    const size_t kept = model->axes[AXIS_NOISE].count > sheets ? smaller(model_stride(model, AXIS_NOISE), KEPT_MAX) : 1;
    struct decomposer *decomposer = allocate(1, sizeof *decomposer);
    double *sums = allocate((outputs + 3) * m, sizeof *sums), *rest = sums + outputs * m;
    *decomposer = (struct decomposer){
        store,        model, m,        outputs,      sheets, room,
        .mean = sums, rest,  rest + m, rest + 2 * m, kept,   allocate(kept, sizeof(struct moments))};
    for (enum point_kind kind = 0; kind < POINT_KINDS; kind++)
        decomposer->values[kind] = allocate(room * store_sheet_length(store->job, kind), sizeof(float));
    return decomposer;
}

void decomposer_free(struct decomposer *decomposer) {
    free(decomposer->kept);
    free(decomposer->mean);
    for (enum point_kind kind = 0; kind < POINT_KINDS; kind++)
        free(decomposer->values[kind]);
    free(decomposer);
}

void decomposer_refresh(struct decomposer *decomposer) { decomposer->count = 0; }

static float *sheet_at(const struct decomposer *decomposer, enum point_kind kind, size_t sheet) {
    return decomposer->values[kind] + (sheet - decomposer->first) * store_sheet_length(decomposer->store->job, kind);
}

/* Reads ahead. Values that the file does not have stay 0. */
static bool fetch(struct decomposer *decomposer, size_t sheet, struct error *error) {
    const struct store *store = decomposer->store;
    if (sheet - decomposer->first < decomposer->count)
        return true;
    decomposer->first = sheet;
    decomposer->count = smaller(decomposer->room,
                                model_fits(decomposer->model) * store->job->study.trials * decomposer->sheets - sheet);
    bool ok = true;
    for (enum point_kind kind = 0; ok && kind < POINT_KINDS; kind++)
        ok = !store_has_points(store, decomposer->model, kind) ||
             store_read_points(store, decomposer->model, kind, sheet, decomposer->count, decomposer->values[kind],
                               error);
    return ok;
}

static void add_trial(const struct decomposer *decomposer, size_t sheet, struct moments *moments) {
    const float *residuals = sheet_at(decomposer, POINTS_MEAN_RESIDUAL, sheet),
                *gains = sheet_at(decomposer, POINTS_NOISE_GAIN, sheet),
                *spreads = sheet_at(decomposer, POINTS_INIT_SPREAD, sheet);
    const double weight = 1 / (double)++moments->trials;
    double scatter = 0, spread = 0, rr = 0, rg = 0, gg = 0, *losses = decomposer->losses;
    for (size_t first = 0; first < decomposer->outputs * moments->m; first += moments->m) {
        double *means = decomposer->mean + first;
#pragma omp simd reduction(+ : scatter)
        for (size_t j = 0; j < moments->m; j++) {
            const double r = residuals[first + j], step = r - means[j];
            means[j] += weight * step;
            scatter += step * (r - means[j]);
            losses[j] += r * r;
        }
    }
#pragma omp simd reduction(+ : spread, rr, rg, gg)
    for (size_t j = 0; j < moments->m; j++) {
        const double g = gains[j], square = losses[j] + spreads[j];
        losses[j] = 0;
        decomposer->squares[j] += square;
        decomposer->gains[j] += g;
        spread += spreads[j];
        rr += square * square;
        rg += square * g;
        gg += g * g;
    }
    moments->scatter += scatter;
    moments->spread += spread;
    moments->total = (struct products){moments->total.rr + rr, moments->total.rg + rg, moments->total.gg + gg};
}

static void compare_points(const struct decomposer *decomposer, struct moments *moments) {
    const double trials = (double)moments->trials;
    moments->square = mean(decomposer->squares, moments->m) / trials;
    moments->gain = mean(decomposer->gains, moments->m) / trials;
    for (size_t j = 0; j < moments->m; j++) {
        const double r = decomposer->squares[j] / trials - moments->square,
                     g = decomposer->gains[j] / trials - moments->gain;
        moments->between =
            (struct products){moments->between.rr + r * r, moments->between.rg + r * g, moments->between.gg + g * g};
    }
}

/* nullptr if the file cannot be read. */
static const struct moments *moments_of(struct decomposer *decomposer, const struct cell *cell, struct error *error) {
    const size_t trials = decomposer->store->job->study.trials;
    const size_t fit = model_fit_of(cell->model, model_cell(cell->model, &cell->position));
    const size_t sheets = decomposer->sheets, level = sheets > 1 ? cell->position.at[AXIS_NOISE] : 0;
    uint64_t key = XXH3_64bits_withSeed(&fit, sizeof fit, level);
    for (size_t t = 0; cell->trials < trials && t < trials; t++)
        key = record_has_figures(&cell->records[t]) ? key : XXH3_64bits_withSeed(&t, sizeof t, key);
    struct moments *moments = &decomposer->kept[fit % decomposer->kept_count];
    if (moments->trials > 0 && moments->key == key)
        return moments;
    *moments = (struct moments){key, .m = decomposer->m};
    memset(decomposer->mean, 0, (decomposer->outputs + 3) * decomposer->m * sizeof(double));
    for (size_t t = 0; t < trials; t++)
        if (record_has_figures(&cell->records[t])) {
            if (!fetch(decomposer, (fit * trials + t) * sheets + level, error))
                return nullptr;
            add_trial(decomposer, (fit * trials + t) * sheets + level, moments);
        }
    compare_points(decomposer, moments);
    return moments;
}

/* sigma^2 x. At noise 0 the gains do not count, and may be absent. */
static double noisy(double variance, double x) { return variance > 0 ? variance * x : 0; }

/* The sum of the squares of the loss. */
static double loss_squares(struct products sums, double variance) {
    return sums.rr + noisy(variance, 2 * sums.rg + variance * sums.gg);
}

/* Trials and test points are crossed random effects. The scatter of the trials' means already holds the interaction,
 * so that is taken out of the scatter of the test points' means. */
static double standard_error(const struct moments *moments, double variance, double grand, double between_trials) {
    const double trials = (double)moments->trials, m = (double)moments->m;
    if (moments->m < 2)
        return NAN;
    const double between_points = loss_squares(moments->between, variance) / (m - 1);
    const double total = loss_squares(moments->total, variance) - trials * m * grand * grand;
    const double interaction =
        (total - m * (trials - 1) * between_trials - trials * (m - 1) * between_points) / ((trials - 1) * (m - 1));
    return sqrt(between_trials / trials + fmax(0, between_points - fmax(0, interaction) / trials) / m);
}

/* With one counted draw of a method's randomness, its variance is part of variance_noise. */
static void split_variance(struct cell *cell, const struct moments *moments, double clean, double init) {
    struct figures *figures = &cell->figures;
    const double trials = (double)cell->trials, m = (double)moments->m,
                 draws = fmax(1, (double)cell->model->init_draws);
    const double between = moments->scatter / (trials - 1) / m, spread = moments->spread / trials / m;
    /* The records have the clean part of the draws' variance in double precision, unless the noise swamps it. */
    const double rough = spread * draws / fmax(1, draws - 1),
                 fine = init + figures->variance_noise - (figures->excess - clean);
    const double of_draws = draws == 1 ? init : fabs(fine - rough) <= POINTS_AGREE * rough ? fine : rough;
    figures->bias2 = clean - between - of_draws * (1 - 1 / draws);
    figures->variance_data = between - of_draws / draws;
    figures->variance = figures->variance_data + figures->variance_noise + (draws > 1 ? init : 0);
}

struct means {
    double excess, clean, noise, init, train, error;
};

static struct means means_of(const struct cell *cell, size_t job_trials) {
    const double trials = (double)cell->trials;
    struct means means = {0};
    for (const struct record *record = cell->records; record < cell->records + job_trials; record++)
        if (record_has_figures(record)) {
            means.excess += record->excess / trials;
            means.clean += record->excess_clean / trials;
            means.noise += record->variance_noise / trials;
            means.init += cell->model->init_draws ? record->variance_init / trials : 0;
            means.error += record->error / trials;
            means.train += record->train_mse / trials;
        }
    means.excess = cell->model->init_draws > 1 ? means.excess : means.clean + means.noise;
    return means;
}

double decompose_excess(const struct cell *cell, size_t job_trials) { return means_of(cell, job_trials).excess; }

static void set_figures(struct cell *cell, const struct moments *moments, size_t job_trials) {
    const double variance = cell->bayes_risk;
    const size_t draws = cell->model->init_draws;
    double *excesses = allocate_doubles(cell->trials, "the trials' risks");
    size_t count = 0;
    for (const struct record *record = cell->records; record < cell->records + job_trials; record++)
        if (record_has_figures(record))
            excesses[count++] = record->excess;
    const struct means means = means_of(cell, job_trials);
    struct figures *figures = &cell->figures;
    figures->variance_noise = means.noise + (draws > 1 ? 0 : means.init);
    figures->variance_init = draws > 1 ? means.init : NAN;
    figures->excess = means.excess;
    figures->risk = figures->excess + variance;
    figures->train_mse = means.train;
    figures->error = means.error;
    figures->excess_median = gsl_stats_median(excesses, 1, count);
    /* A few trials are often skewed by chance. */
    cell->unstable =
        figures->excess > fmax(exp(SKEWED + 1 / sqrt((double)count)) * figures->excess_median, ERROR_FLOOR);

    const double grand = moments->square + noisy(variance, moments->gain);
    cell->points_differ = count > 1 && !(fabs(grand - figures->excess) <= POINTS_AGREE * figures->excess);
    if (count > 1 && !cell->points_differ) {
        split_variance(cell, moments, means.clean, means.init);
        figures->excess_se = standard_error(moments, variance, grand, gsl_stats_variance(excesses, 1, count));
    }
    free(excesses);
}

bool decompose_cell(struct decomposer *decomposer, struct cell *cell, struct error *error) {
    if (cell_failed(cell) || cell->trials == 0)
        return true;
    const struct moments *moments = moments_of(decomposer, cell, error);
    if (moments)
        set_figures(cell, moments, decomposer->store->job->study.trials);
    return moments != nullptr;
}
