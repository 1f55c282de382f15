#include "analysis/plot/kinds.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

#include "analysis/verdict.h"
#include "base/memory.h"
#include "base/sums.h"

/* A spectrum is drawn up to this multiple of the largest n, and over at most so many decades. */
static constexpr double SPECTRUM_REACH = 100.0;
static constexpr double SPECTRUM_DECADES = 40.0;

static bool key_of(const struct filler *filler, const struct position *position, size_t except, struct key *key) {
    return !filler->figure->crowded && facets_key(&filler->figure->facets, filler->model, position, except, key);
}

static void take_excess(void *context, const struct cell *cell) {
    const struct filler *filler = context;
    struct key key;
    if (!key_of(filler, &cell->position, NO_FACET, &key))
        return;
    double *values = allocate_doubles(filler->trials, "a cell's trials");
    size_t count = 0;
    const bool error = figure_shows_error(filler->figure);
    for (size_t t = 0; !cell_failed(cell) && t < filler->trials; t++)
        if (record_has_figures(&cell->records[t]))
            values[count++] = error ? cell->records[t].error : cell->records[t].excess;
    count = isnan(sum_values(values, count)) ? 0 : count;
    gsl_sort(values, 1, count);
    double quartiles[3];
    for (size_t i = 0; i < 3; i++)
        quartiles[i] = count ? gsl_stats_quantile_from_sorted_data(values, 1, count, (double)(i + 1) / 4) : NAN;
    free(values);
    const double x = model_value(cell->model, filler->figure->kind->x - FACET_AXES, &cell->position);
    series_add(figure_series(filler->figure, &key, 0),
               (struct point){x, quartiles[1], quartiles[0], quartiles[2],
                              .theory = error ? NAN : theory_excess(filler->theory, &cell->position)});
}

static void take_parts(void *context, const struct cell *cell) {
    const struct filler *filler = context;
    struct key key;
    if (!key_of(filler, &cell->position, NO_FACET, &key))
        return;
    const struct learning theory = theory_learning(filler->theory, &cell->position);
    const double noise = theory_deviation(filler->theory, &cell->position),
                 n = model_value(cell->model, AXIS_N, &cell->position);
    const double bias2 = theory_bias2(filler->theory, &cell->position);
    const struct {
        const char *name;
        double measured, theory;
    } parts[] = {
        {"excess", cell->figures.excess, learning_excess(&theory, noise)},
        {"variance from noise", cell->figures.variance_noise, theory.surplus * noise * noise},
        {"variance from data", cell->figures.variance_data, theory.surplus * bias2},
        {"squared bias", cell->figures.bias2, bias2},
        {"variance from initialisation", cell->figures.variance_init, NAN},
    };
    for (size_t i = 0; i < COUNT_OF(parts) - (cell->model->init_draws < 2); i++) {
        struct series *series = figure_series(filler->figure, &key, i + 1);
        series_add(series, (struct point){n, parts[i].measured, NAN, NAN, .theory = parts[i].theory});
        if (series)
            series->name = parts[i].name;
    }
}

/* It is that of the whole curve, whichever n are shown. */
static void take_verdict(void *context, const struct position *position, const struct curve *curve) {
    const struct filler *filler = context;
    struct position shown = *position;
    struct key key;
    const size_t sizes = filler->model->axes[AXIS_N].count;
    while (shown.at[AXIS_N] < sizes && !key_of(filler, &shown, NO_FACET, &key))
        shown.at[AXIS_N]++;
    struct series *series =
        shown.at[AXIS_N] < sizes ? figure_series(filler->figure, &key, filler->figure->kind->decomposed) : nullptr;
    if (series && !(curve_is_of_errors(curve) && curve->exact)) {
        series->judged = true;
        series->regime = verdict_of(curve).regime;
    }
}

static void take_phase(void *context, const struct position *position, const struct curve *curve) {
    const struct filler *filler = context;
    struct figure *figure = filler->figure;
    struct key key;
    if (!key_of(filler, position, FACET_N, &key))
        return;
    struct point point = {.absent = figure->colouring != COLOUR_PREDICTED};
    for (size_t i = 0; i < figure->facets.count; i++)
        if (figure->facets.items[i].role == ROLE_X || figure->facets.items[i].role == ROLE_Y)
            *(figure->facets.items[i].role == ROLE_X ? &point.x : &point.y) = (double)key.at[i];
    for (size_t k = 0; k < curve->points; k++)
        point.absent = point.absent && isnan(curve_mean(curve, curve->noisy, k));
    if (figure->colouring == COLOUR_PREDICTED) {
        const struct forecast forecast = theory_forecast(filler->theory, position);
        point.regime = forecast.regime;
        point.limit = forecast.limit;
    } else {
        const struct verdict verdict = verdict_of(curve);
        point.regime = verdict.regime;
        point.limit = verdict.limit.value;
    }
    series_add(figure_series(figure, &key, 0), point);
}

/* Far out, two levels stand for those up to the next two. */
static struct spectrum list_levels(const struct basis *basis, double reach) {
    struct spectrum spectrum = {0};
    struct listed_level level;
    double modes = 0, index = 0;
    while (modes < reach && index < reach) {
        const double pairs = ceil((index + 1) / 100);
        for (int odd = 0; odd < 2; odd++) {
            if (!basis_level(basis, index + odd, &level))
                return spectrum;
            spectrum_add(&spectrum, (struct mode){exp(level.log_eigenvalue), pairs * level.multiplicity, 0});
            modes += level.log_eigenvalue > -INFINITY ? pairs * level.multiplicity : 0;
        }
        index += 2 * pairs;
    }
    return spectrum;
}

/* Once for each kernel. The dashed line is the power that the theorem goes by, through the last level's middle. */
static void take_spectrum(void *context, const struct cell *cell) {
    const struct filler *filler = context;
    struct key key;
    if (!key_of(filler, &cell->position, NO_FACET, &key))
        return;
    if (!model_kernel_follows_n(cell->model, &cell->position))
        key.at[FACET_N] = 0;
    struct series *series = figure_series(filler->figure, &key, 0);
    if (!series || series->count > 0)
        return;
    const struct setting *ns = &cell->model->axes[AXIS_N];
    struct basis *basis = theory_basis(filler->theory, &cell->position);
    struct spectrum spectrum = list_levels(basis, SPECTRUM_REACH * ns->values[ns->count - 1].number);
    spectrum_sort(&spectrum);
    double before = 0;
    for (const struct mode *mode = spectrum.modes;
         mode < spectrum.modes + spectrum.count &&
         log10(spectrum.modes->eigenvalue / mode->eigenvalue) < SPECTRUM_DECADES;
         mode++) {
        series_add(series, (struct point){before + 1, mode->eigenvalue, NAN, NAN, .theory = NAN});
        before += mode->multiplicity;
        series_add(series, (struct point){before, mode->eigenvalue, NAN, NAN, .theory = NAN});
    }
    spectrum_clear(&spectrum);
    const struct decay decay = basis_decay(basis);
    for (size_t i = 0; decay.kind == DECAY_POWER && i < series->count; i++) {
        const struct point *last = &series->points[series->count - 2];
        if (series->points[i].x > sqrt(before))
            series->points[i].theory = last->y * pow(series->points[i].x / sqrt(last->x * before), -decay.exponent);
    }
}

bool figure_shows_error(const struct figure *figure) {
    const struct study *study = &figure->facets.job->study;
    return figure->kind->take_cell == take_excess && study->data.classify && study->noise_draws != NOISE_EXACT;
}

const char *figure_x_label(const struct figure *figure) {
    return figure->kind->x == FACET_NOISE && figure->facets.job->study.data.classify ? "share of flipped labels"
                                                                                     : figure->kind->x_label;
}

const char *figure_y_label(const struct figure *figure) {
    return figure_shows_error(figure) ? "clean test error" : figure->kind->y_label;
}

#define SAMPLES "training points n"

const struct kind kinds[] = {
    {"curves", "excess risk, or a classifier's error, against n, with the verdict", SAMPLES, "excess risk", FACET_N,
     FACET_D, .measured = true, .dashed = "theory", .take_cell = take_excess, .take_curve = take_verdict},
    {"bias-variance", "the excess risk's parts against n", SAMPLES, "mean squared error", FACET_N, NO_FACET,
     .measured = true, .decomposed = true, .dashed = "theory", .take_cell = take_parts, .take_curve = take_verdict},
    {"noise-profile", "the same against the noise", "label noise σ", "excess risk", FACET_NOISE, FACET_N,
     .linear = true, .measured = true, .dashed = "theory", .take_cell = take_excess},
    {"ridge-path", "the same against the ridge", "ridge", "excess risk", FACET_RIDGE, FACET_N, .measured = true,
     .dashed = "theory", .take_cell = take_excess},
    {"phase", "the regime or the limit over two axes", .x = NO_FACET, .series = NO_FACET, .map = true,
     .take_curve = take_phase},
    {"spectrum", "the kernel's eigenvalues", "index i", "eigenvalue", NO_FACET, FACET_D, .dashed = "final power law",
     .take_cell = take_spectrum},
    {0},
};
