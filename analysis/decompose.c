/* In trial t at test point j, with r the mean residual and g the noise gain, the loss is e = r^2 + s + sigma^2 g,
 * where s is the spread among a method's own random draws. What the sample variance of r over trials leaves of r^2 is
 * unbiased for bias2. That variance is variance_data, and the draws' variance over their number. */
#include "analysis/decompose.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/curve.h"
#include "base/memory.h"
#include "base/sums.h"

/* Values at test points that are read at a time. */
enum { BLOCK = 1 << 18 };

/* They are in single precision. If they miss the records' mean by more than this, they were out of its range. */
#define POINTS_AGREE 1e-5

/* Sums over trials, from which every noise level's figures follow. */
struct moments {
    size_t m, trials;
    double *mean;            /* of r, at each test point */
    double *squares, *gains; /* the sums of r^2 + s and g, at each test point */
    double scatter, spread;  /* the sums of (r - mean)^2 and of s */
    double rr, rg, gg;       /* the sums of their squares and product */
};

static void add_trial(struct moments *moments, const float *residuals, const float *gains, const float *spreads) {
    const double weight = 1 / (double)++moments->trials;
    double scatter = 0, spread = 0, rr = 0, rg = 0, gg = 0;
#pragma omp simd reduction(+ : scatter, spread, rr, rg, gg)
    for (size_t j = 0; j < moments->m; j++) {
        const double r = residuals[j], g = gains[j], square = r * r + spreads[j], step = r - moments->mean[j];
        moments->mean[j] += weight * step;
        scatter += step * (r - moments->mean[j]);
        moments->squares[j] += square;
        moments->gains[j] += g;
        spread += spreads[j];
        rr += square * square;
        rg += square * g;
        gg += g * g;
    }
    moments->scatter += scatter;
    moments->spread += spread;
    moments->rr += rr;
    moments->rg += rg;
    moments->gg += gg;
}

static bool gather(const struct store *store, size_t fit, const struct cell *cell, struct moments *moments,
                   struct error *error) {
    const size_t m = moments->m, trials = store->job->study.trials, step = smaller(BLOCK / m + 1, trials);
    memset(moments->mean, 0, 3 * m * sizeof(double));
    *moments =
        (struct moments){.m = m, .mean = moments->mean, .squares = moments->mean + m, .gains = moments->mean + 2 * m};
    float *residuals = allocate(3 * step * m, sizeof(float)), *gains = residuals + step * m,
          *spreads = gains + step * m;
    bool ok = true;
    for (size_t first = 0; ok && first < trials; first += step) {
        const size_t count = smaller(step, trials - first), row = fit * trials + first;
        ok = store_read_points(store, cell->model, POINTS_MEAN_RESIDUAL, row, count, residuals, error) &&
             store_read_points(store, cell->model, POINTS_NOISE_GAIN, row, count, gains, error) &&
             store_read_points(store, cell->model, POINTS_INIT_SPREAD, row, count, spreads, error);
        for (size_t t = 0; ok && t < count; t++)
            if (record_has_figures(&cell->records[first + t]))
                add_trial(moments, residuals + t * m, gains + t * m, spreads + t * m);
    }
    free(residuals);
    return ok;
}

/* sigma^2 x. At noise 0 the gains do not count, and may be absent. */
static double noisy(double variance, double x) { return variance > 0 ? variance * x : 0; }

/* Trials and test points are crossed random effects. The scatter of the trials' means already holds the interaction,
 * so that is taken out of the scatter of the test points' means. */
static double standard_error(const struct moments *moments, double variance, double grand, double between_trials) {
    const double trials = (double)moments->trials, m = (double)moments->m;
    if (moments->m < 2)
        return NAN;
    double between_points = 0;
    for (size_t j = 0; j < moments->m; j++) {
        const double deviation = (moments->squares[j] + noisy(variance, moments->gains[j])) / trials - grand;
        between_points += deviation * deviation / (m - 1);
    }
    const double total =
        moments->rr + noisy(variance, 2 * moments->rg + variance * moments->gg) - trials * m * grand * grand;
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

static void set_figures(struct cell *cell, const struct moments *moments, size_t job_trials) {
    const double trials = (double)cell->trials, variance = bayes_risk(cell);
    const size_t draws = cell->model->init_draws;
    double *excesses = allocate(cell->trials, sizeof *excesses), clean = 0, noise = 0, init = 0, train = 0;
    size_t count = 0;
    for (const struct record *record = cell->records; record < cell->records + job_trials; record++)
        if (record_has_figures(record)) {
            excesses[count++] = record->excess;
            clean += record->excess_clean / trials;
            noise += record->variance_noise / trials;
            init += draws ? record->variance_init / trials : 0;
            train += record->train_mse / trials;
        }
    struct figures *figures = &cell->figures;
    figures->variance_noise = noise + (draws > 1 ? 0 : init);
    figures->variance_init = draws > 1 ? init : NAN;
    figures->excess = draws > 1 ? mean(excesses, count) : clean + noise;
    figures->risk = figures->excess + variance;
    figures->train_mse = train;
    figures->excess_median = gsl_stats_median(excesses, 1, count);
    /* A few trials are often skewed by chance. */
    cell->unstable = figures->excess > fmax(exp(SKEWED + 1 / sqrt(trials)) * figures->excess_median, ERROR_FLOOR);

    const double grand =
        (mean(moments->squares, moments->m) + noisy(variance, mean(moments->gains, moments->m))) / trials;
    if (count > 1 && fabs(grand - figures->excess) <= POINTS_AGREE * figures->excess) {
        split_variance(cell, moments, clean, init);
        figures->excess_se = standard_error(moments, variance, grand, gsl_stats_variance(excesses, 1, count));
    }
    free(excesses);
}

static bool same_trials(const struct cell *a, const struct cell *b, size_t trials) {
    for (size_t t = 0; t < trials; t++)
        if (a->records[t].status != b->records[t].status)
            return false;
    return true;
}

bool decompose_fit(const struct store *store, size_t fit, struct cell *cells, size_t levels, size_t stride,
                   struct error *error) {
    const size_t m = store->job->study.data.summary.test_points, trials = store->job->study.trials;
    struct moments moments = {.m = m, .mean = allocate(3 * m, sizeof(double))};
    const struct cell *gathered = NULL;
    bool ok = true;
    for (size_t level = 0; ok && level < levels; level++) {
        struct cell *cell = &cells[level * stride];
        if (cell_failed(cell) || cell->trials == 0)
            continue;
        if (!gathered || !same_trials(cell, gathered, trials)) {
            gathered = cell;
            ok = gather(store, fit, cell, &moments, error);
        }
        if (ok)
            set_figures(cell, &moments, trials);
    }
    free(moments.mean);
    return ok;
}
