/* Each replicate of the curve has its trials drawn anew, and gets independent errors besides for whatever scatter about
 * a smooth curve the trials do not explain. That covers curves of one trial, and the bumps of multiple descent. */
#include "analysis/ending.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sums.h"

static constexpr int REPLICATES = 200;
static constexpr int SCATTER_POINTS = 6;

/* The least width of a stretch, in log n. */
static constexpr double NARROWEST = 0.5;

/* Points first to last, both included. */
struct stretch {
    size_t first, last;
};

struct trial {
    double value;
    size_t index;
};

/* The points that have values, each with its trials by ascending value. */
struct sorted {
    size_t points, trials;
    double *x, *y;
    size_t *counts;
    struct trial *rows;
};

static int compare_trials(const void *a, const void *b) {
    const struct trial *first = a, *second = b;
    return first->value != second->value ? COMPARE(first->value, second->value) : COMPARE(first->index, second->index);
}

static struct sorted sort_rows(const struct curve *curve, const double *values) {
    struct sorted sorted = {0,
                            curve->trials,
                            allocate(curve->points, sizeof(double)),
                            allocate(curve->points, sizeof(double)),
                            allocate(curve->points, sizeof(size_t)),
                            allocate(curve->points * curve->trials, sizeof(struct trial))};
    for (size_t k = 0; k < curve->points; k++) {
        struct trial *row = sorted.rows + sorted.points * curve->trials;
        size_t count = 0;
        for (size_t t = 0; t < curve->trials; t++)
            if (!isnan(values[k * curve->trials + t]))
                row[count++] = (struct trial){values[k * curve->trials + t], t};
        qsort(row, count, sizeof *row, compare_trials);
        sorted.x[sorted.points] = log(curve->n[k]);
        sorted.counts[sorted.points] = count;
        sorted.points += count > 0;
        if (3 * k < curve->points && curve_mean(curve, values, k) <= 0 &&
            curve_mean(curve, values, curve->points - 1) > 0)
            sorted.points = 0; /* it has no logarithm, but is far from the end */
    }
    return sorted;
}

/* The mean or the median at a point, with each trial counted `weights` times. NaN if none counts. */
static double centre(const struct sorted *sorted, size_t k, const double *weights, bool median) {
    const struct trial *row = sorted->rows + k * sorted->trials;
    double total = 0, sum = 0;
    for (size_t t = 0; t < sorted->counts[k]; t++) {
        total += weights[row[t].index];
        sum += weights[row[t].index] * row[t].value;
    }
    double below = 0, lower = NAN;
    for (size_t t = 0; median && t < sorted->counts[k]; t++) {
        below += weights[row[t].index];
        lower = isnan(lower) && 2 * below >= total ? row[t].value : lower;
        if (2 * below > total)
            return lower / 2 + row[t].value / 2;
    }
    return sum / total;
}

/* From the point nearest to `width` before the last one, but with at least `least` points and half that width. */
static struct stretch stretch_before(const double *x, size_t last, double width, size_t least) {
    size_t first = last + 1 - least;
    while (first > 0 && (x[last] - (x[first - 1] + x[first]) / 2 < width || x[last] - x[first] < width / 2))
        first--;
    return (struct stretch){first, last};
}

/* The least-squares line's slope, and its value at the last point. */
static double slope_of(const double *x, const double *y, struct stretch stretch, double *end) {
    const size_t count = stretch.last - stretch.first + 1;
    const double x_mean = mean(x + stretch.first, count), y_mean = mean(y + stretch.first, count);
    double products = 0, squares = 0;
    for (size_t k = stretch.first; k <= stretch.last; k++) {
        products += (x[k] - x_mean) * (y[k] - y_mean);
        squares += (x[k] - x_mean) * (x[k] - x_mean);
    }
    *end = y_mean + products / squares * (x[stretch.last] - x_mean);
    return products / squares;
}

/* The variance of the points about the least-squares parabola. */
static double scatter_of(const double *x, const double *y, struct stretch stretch) {
    const size_t count = stretch.last - stretch.first + 1;
    const double x_mean = mean(x + stretch.first, count), y_mean = mean(y + stretch.first, count);
    double xx = 0, xxx = 0, xxxx = 0, xy = 0, xxy = 0, yy = 0;
    for (size_t k = stretch.first; k <= stretch.last; k++) {
        const double u = x[k] - x_mean, v = y[k] - y_mean;
        xx += u * u;
        xxx += u * u * u;
        xxxx += u * u * u * u;
        xy += u * v;
        xxy += u * u * v;
        yy += v * v;
    }
    const double bend = xxy - xxx * xy / xx, bend_norm = xxxx - xx * xx / (double)count - xxx * xxx / xx;
    return fmax(0, yy - xy * xy / xx - bend * bend / bend_norm) / (double)(count - 3);
}

/* The same about the best c + a n^-b at one b, which follows a bend onto a floor as a parabola cannot. */
static double scatter_at_rate(const double *x, const double *y, struct stretch stretch, double rate) {
    double uu = 0, uv = 0, vv = 0, u1 = 0, v1 = 0;
    for (size_t k = stretch.first; k <= stretch.last;
         k++) { /* errors are relative, so the rows are divided by the value */
        const double u = exp(y[stretch.last] - y[k]), v = u * expm1(rate * (x[stretch.last] - x[k]));
        uu += u * u;
        uv += u * v;
        vv += v * v;
        u1 += u;
        v1 += v;
    }
    const double explained = u1 * u1 / uu + pow(v1 - u1 * uv / uu, 2) / (vv - uv * uv / uu);
    const size_t count = stretch.last - stretch.first + 1;
    return fabs((double)count - explained) / (double)(count - 3);
}

static double least_scatter(const double *x, const double *y, struct stretch stretch) {
    double least = INFINITY, best = 0.4;
    for (int zoom = 0; zoom < 3; zoom++) {
        const double centre_rate = best;
        for (int step = -4; step <= 4; step++) {
            const double rate = centre_rate * exp(0.5 * step / pow(4, zoom)),
                         scatter = scatter_at_rate(x, y, stretch, rate);
            best = scatter < least ? rate : best;
            least = fmin(least, scatter);
        }
    }
    return fmin(least, scatter_of(x, y, stretch));
}

/* Aitken's extrapolation, from the slopes of two stretches that follow each other and have this mean width. */
static double ahead_of(double before, double after, double width) {
    const double step = -expm1(-after * width), earlier_step = -expm1(-before * width) * (1 - step),
                 ratio = step / earlier_step;
    if (ratio >= 0 && ratio < 1)
        return fmax(0, 1 + step * ratio / (1 - ratio));
    return after > 0 ? INFINITY : 0;
}

static void measure(const double *x, const double *y, const struct stretch *stretches, double *out) {
    double widths[SLOPE_TIP + 1];
    for (size_t i = 0; i <= SLOPE_TIP; i++) {
        out[i] = slope_of(x, y, stretches[i], &out[LOG_LEVEL]);
        widths[i] = x[stretches[i].last] - x[stretches[i].first];
    }
    out[AHEAD_BY_LATE] = ahead_of(out[SLOPE_EARLY], out[SLOPE_LATE], (widths[SLOPE_EARLY] + widths[SLOPE_LATE]) / 2);
    out[AHEAD_BY_TIP] = ahead_of(out[SLOPE_LATE_START], out[SLOPE_TIP], widths[SLOPE_LATE] / 2);
}

static void find_stretches(const double *x, size_t points, struct stretch *stretches) {
    const double width = fmin(fmax((x[points - 1] - x[0]) / 2, M_LN10), 2 * M_LN10);
    struct stretch late = stretch_before(x, points - 1, width, 3), tip;
    late.first = larger(late.first, 1);
    tip = stretch_before(x, late.last, (x[late.last] - x[late.first]) / 2, 2);
    tip.first = larger(tip.first, late.first + 1);
    stretches[SLOPE_EARLY] = stretch_before(x, late.first, x[late.last] - x[late.first], 2);
    stretches[SLOPE_BOTH] = (struct stretch){stretches[SLOPE_EARLY].first, late.last};
    stretches[SLOPE_LATE] = late;
    stretches[SLOPE_LATE_START] = (struct stretch){late.first, tip.first};
    stretches[SLOPE_TIP] = tip;
}

/* What turns a normal 90% interval into Student's. */
static double widening(size_t freedom) { return gsl_cdf_tdist_Pinv(0.95, (double)freedom) / 1.645; }

/* The same numbers serve every curve, so a verdict depends on its own curve alone. */
static const double *replicate_numbers(bool normal, size_t count) {
    static struct {
        size_t count;
        double *values;
    } kept[2];
    if (kept[normal].count != count) {
        free(kept[normal].values);
        kept[normal].values = allocate_doubles(REPLICATES * count, "replicates");
        kept[normal].count = count;
        for (size_t b = 0; b < REPLICATES; b++)
            (normal ? random_normal : random_uniform)((struct stream){.purpose = PURPOSE_RESAMPLE, .d = normal}, b,
                                                      count, kept[normal].values + b * count);
    }
    return kept[normal].values;
}

/* How far each replicate's logarithms lie from the curve's, by its trials alone. The caller frees them. */
static double *resample(const struct sorted *sorted, const struct ending *ending) {
    const size_t points = sorted->points, trials = sorted->trials;
    double *shifts = allocate(REPLICATES * points, sizeof *shifts), *weights = allocate(trials, sizeof *weights);
    const double *uniform = replicate_numbers(false, trials);
    const size_t few = larger(ending->trials, 3);
    const double factor = widening(few - 1) * sqrt((double)few / (double)(few - 1));
    for (size_t b = 0; trials > 1 && b < REPLICATES; b++) {
        for (size_t t = 0; t < trials; t++)
            weights[t] = 0;
        for (size_t t = 0; t < trials; t++)
            weights[(size_t)(uniform[b * trials + t] * (double)trials)]++;
        for (size_t k = 0; k < points; k++) {
            const double value = centre(sorted, k, weights, ending->median);
            shifts[b * points + k] = isnan(value) ? 0 : factor * (value > 0 ? log(value) - sorted->y[k] : -5);
        }
    }
    free(weights);
    return shifts;
}

static void measure_replicates(const struct sorted *sorted, const struct stretch *stretches, struct ending *ending) {
    const size_t points = sorted->points;
    /* Without trials it takes more points to see the scatter, but not from far back. */
    struct stretch fitted = stretches[SLOPE_LATE];
    while (fitted.first > 0 && (points - fitted.first < ENDING_POINTS ||
                                (ending->trials < 3 && points - fitted.first < SCATTER_POINTS &&
                                 sorted->x[points - 1] - sorted->x[fitted.first - 1] < 3.1 * M_LN10)))
        fitted.first--;
    const double total = least_scatter(sorted->x, sorted->y, fitted);
    double *shifts = resample(sorted, ending), unexplained = total;
    for (size_t b = 0; b < REPLICATES; b++)
        unexplained -= scatter_of(sorted->x, shifts + b * points, fitted) / REPLICATES;
    const double scatter =
        sqrt(fmax(0, unexplained)) * (ending->trials > 2 ? 1 : widening(larger(fitted.last - fitted.first - 2, 3)));
    ending->scattered = ending->trials < 3 || 4 * unexplained < 3 * total;
    const double *normal = replicate_numbers(true, points);
    double values[MEASURES], replicates[MEASURES][REPLICATES];
    for (size_t b = 0; b < REPLICATES; b++) {
        double *y = shifts + b * points;
        for (size_t k = 0; k < points; k++)
            y[k] += sorted->y[k] + scatter * normal[b * points + k];
        measure(sorted->x, y, stretches, values);
        for (size_t i = 0; i < MEASURES; i++)
            replicates[i][b] = values[i];
    }
    measure(sorted->x, sorted->y, stretches, values);
    for (size_t i = 0; i < MEASURES; i++)
        ending->measures[i] = (struct estimate){
            values[i], fmin(values[i], gsl_stats_select(replicates[i], 1, REPLICATES, REPLICATES / 20 - 1)),
            fmax(values[i], gsl_stats_select(replicates[i], 1, REPLICATES, REPLICATES - REPLICATES / 20))};
    free(shifts);
}

static void measure_sorted(struct sorted *sorted, struct ending *ending) {
    struct stretch stretches[SLOPE_TIP + 1];
    find_stretches(sorted->x, sorted->points, stretches);
    const struct stretch late = stretches[SLOPE_LATE];
    for (size_t i = 0; i <= SLOPE_TIP; i++)
        if (sorted->x[stretches[i].last] - sorted->x[stretches[i].first] < NARROWEST * (i == SLOPE_LATE ? 3 : 1)) {
            ending->status = ENDING_GAPPED;
            return;
        }
    double *ones = allocate_doubles(sorted->trials, "weights"), skew = 0;
    for (size_t t = 0; t < sorted->trials; t++)
        ones[t] = 1;
    ending->late_n = exp(sorted->x[late.first]);
    ending->trials = sorted->trials;
    for (size_t k = late.first; k <= late.last; k++) {
        ending->trials = smaller(ending->trials, sorted->counts[k]);
        skew +=
            log(centre(sorted, k, ones, false) / centre(sorted, k, ones, true)) / (double)(late.last - late.first + 1);
    }
    ending->median = isfinite(skew) && skew > SKEWED;
    for (size_t k = stretches[SLOPE_EARLY].first; k < sorted->points; k++) {
        sorted->y[k] = log(centre(sorted, k, ones, ending->median));
        if (!isfinite(sorted->y[k]))
            ending->status = ENDING_NOT_POSITIVE;
    }
    free(ones);
    if (ending->status == ENDING_MEASURED)
        measure_replicates(sorted, stretches, ending);
}

struct ending ending_of(const struct curve *curve, const double *values) {
    struct sorted sorted = sort_rows(curve, values);
    struct ending ending = {.points = sorted.points};
    if (sorted.points > 0) {
        ending.first_n = exp(sorted.x[0]);
        ending.last_n = exp(sorted.x[sorted.points - 1]);
    }
    if (sorted.points < ENDING_POINTS || ending_decades(&ending) < ENDING_DECADES)
        ending.status = ENDING_SHORT;
    else
        measure_sorted(&sorted, &ending);
    free(sorted.x);
    free(sorted.y);
    free(sorted.counts);
    free(sorted.rows);
    return ending;
}
