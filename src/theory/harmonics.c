/* On level l the eigenvalue of t^m is m! Gamma(d/2) / (2^m j! Gamma(j + l + d/2)) for m = l + 2j, and otherwise 0.
 * A kernel's is the sum of those over j, weighted by its series. The terms have one peak, which may lie anywhere up to
 * j = 1e32. They are added singly while they change quickly, and integrated over log j from there on. */
#include "theory/harmonics.h"

#include "base/gamma.h"

/* Terms so far below the largest, in their logarithm, are left out. */
static constexpr double NEGLIGIBLE = 32.0;

/* The terms at this j tell whether the peak lies further on. */
static constexpr double SCOUT = 128.0;

static constexpr double WIDEST_PANEL = 1.2;

double harmonics_up_to(double d, double level) {
    if (level < 0)
        return 0;
    const double fewer = fmin(level, d - 1), more = fmax(level, d - 1);
    long double count = 1;
    for (int k = 1; k <= fewer && count < 1e309L; k++)
        count = roundl(count * (more + k) / k);
    return (double)count;
}

double harmonics_log_count(double d, double level) {
    return level == 0 ? 0 : log((2 * level + d - 2) / (level + d - 2)) + log_choose(level, d - 2);
}

double harmonics_count(double d, double level) {
    const double estimate = exp(harmonics_log_count(d, level));
    return estimate > 0x1p53 ? estimate : harmonics_up_to(d - 1, level) + harmonics_up_to(d - 1, level - 1);
}

struct terms {
    const struct series *series;
    double half_d, level;
    bool odd;
};

/* Without the factor Gamma(d/2). It is C(m, j) / 2^m by Stirling's formula, times a ratio of gamma functions. */
static double log_weight(const struct terms *terms, double j) {
    const double l = terms->level, m = l + 2 * j, ratio = log_rising(j + l + 1, terms->half_d - 1);
    if (j == 0)
        return -m * M_LN2 - ratio;
    const double x = l / m, balance = 4 * (j / m) * ((j + l) / m); /* 1 - x^2 */
    const double log_balance = x < 0.5 ? log1p(-x * x) : log(balance);
    return -0.5 * (l * log1p(l / j) + (m + 1) * log_balance + log(M_PI / 2 * m)) + stirling_error(m) -
           stirling_error(j) - stirling_error(j + l) - ratio;
}

static double log_term(const struct terms *terms, double j) {
    return series_log_term(terms->series, terms->level + 2 * j, terms->odd) + log_weight(terms, j);
}

/* The integrand over u = log j. */
static double log_density(const struct terms *terms, double u) { return u + log_term(terms, exp(u)); }

struct peak {
    double u, height, panel;
};

/* Climbs with ever shorter steps, until one is shorter than the peak is wide. */
static struct peak find_peak(const struct terms *terms) {
    struct peak peak = {log(SCOUT), log_density(terms, log(SCOUT)), WIDEST_PANEL};
    for (int halvings = 0; halvings < 40; halvings++) {
        const double step = ldexp(4, -halvings);
        double up = log_density(terms, peak.u + step), down = -INFINITY;
        if (up <= peak.height && peak.u - step >= log(SCOUT) - 0.1)
            down = log_density(terms, peak.u - step);
        const double direction = up > peak.height ? step : -step;
        for (double next = fmax(up, down); next > peak.height && peak.u + direction > log(SCOUT) - 0.1;) {
            *(direction > 0 ? &down : &up) = peak.height;
            peak.u += direction;
            peak.height = next;
            next = *(direction > 0 ? &up : &down) = log_density(terms, fmax(peak.u + direction, log(SCOUT) - 0.1));
        }
        const double drop = 2 * peak.height - up - down;
        if (drop < 1 && step <= 1) {
            peak.panel = fmin(WIDEST_PANEL, 1.9 * step / sqrt(fmax(drop, 1e-9)));
            break;
        }
    }
    return peak;
}

/* Gauss and Legendre's rule of eight points, in units of exp(unit). */
static double panel_sum(const struct terms *terms, double from, double width, double unit) {
    static const double nodes[] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267, 0.9602898564975363},
                        weights[] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745, 0.1012285362903763};
    double sum = 0;
    for (int k = 0; k < 8; k++)
        sum +=
            weights[k / 2] * exp(log_density(terms, from + width / 2 * (1 + (k % 2 ? 1 : -1) * nodes[k / 2])) - unit);
    return sum * fabs(width) / 2;
}

/* From u outwards, until the panels vanish or shrink by a steady factor. `known` is the rest of the sum. */
static double integrate(const struct terms *terms, double u, double width, double unit, double known) {
    double sum = 0, last = NAN, last_tail = NAN;
    for (int k = 0; k < 400; k++) {
        const double part = panel_sum(terms, u + k * width, width, unit);
        sum += part;
        const double tail = part < last ? part * part / (last - part) : NAN;
        if (part == 0 || (width < 0 && part < 1e-7 * (sum + known) && tail < 1e-11 * (sum + known)))
            return sum;
        if (width > 0 && (tail < 1e-12 * (sum + known) || fabs(part + tail - last_tail) < 1e-10 * (sum + known)))
            return sum + tail;
        last = part;
        last_tail = tail;
    }
    return NAN;
}

/* Takes the last three of six terms back, and adds Euler and Maclaurin's correction for an integral in their place. */
static double end_correction(const double logs[6], double unit) {
    double f[6];
    for (int k = 0; k < 6; k++)
        f[k] = exp(logs[k] - unit);
    const double d1 = f[3] - f[2], d3 = f[4] - f[1] - 3 * d1, d5 = f[5] - f[0] - 5 * d3 - 5 * d1;
    return d1 / 24 - 17 * d3 / 5760 + 367 * d5 / 967680 - (f[3] + f[4] + f[5]);
}

/* From j = 0. Once the terms are smooth, the rest is an integral. */
static double log_sum_from_start(const struct terms *terms, double peak_u, double panel) {
    const double l = terms->level, last = terms->series->last[terms->odd];
    double weight = log_weight(terms, 0), unit = -INFINITY, sum = 0, logs[6] = {0};
    for (size_t step = 0;; step++) {
        const double j = (double)step, m = l + 2 * j;
        const double term = series_log_term(terms->series, m, terms->odd) + weight;
        if (term > unit) {
            sum *= exp(unit - term);
            unit = term;
        }
        sum += term > -INFINITY ? exp(term - unit) : 0;
        if (m >= last || isnan(term) || (isinf(last) && j > 2 && term < unit - NEGLIGIBLE && term < logs[5]))
            return unit + log(sum);
        weight += log((m + 1) * (m + 2) / (4 * (j + 1) * (j + l + terms->half_d)));
        for (int k = 0; k < 6; k++)
            logs[k] = k < 5 ? logs[k + 1] : term;
        const double bend = fabs(logs[5] - 2 * logs[4] + logs[3]), rate = fabs(logs[5] - logs[4]);
        if (isinf(last) && j >= 36 && m >= SERIES_HEAD && bend < 0.004) {
            sum += end_correction(logs, unit);
            double u = log(j - 2.5), width = fmin(panel, fmin(4 / rate, 1.9 / sqrt(bend)) / j);
            while (logs[5] > logs[4] && u < peak_u && 1.5 * width < panel) { /* the rise to a peak flattens */
                sum += panel_sum(terms, u, width, unit);
                u += width;
                width *= 1.5;
            }
            return unit + log(sum + integrate(terms, u, width, unit, sum));
        }
    }
}

double harmonics_log_eigenvalue(const struct series *series, double d, double level, bool odd) {
    if (level > series->last[odd])
        return -INFINITY;
    const double quickly = series->shortcut ? series->shortcut(series, d, level) : NAN;
    if (!isnan(quickly))
        return quickly;
    const struct terms terms = {series, d / 2, level, odd};
    const double scouted = isinf(series->last[odd]) ? log_density(&terms, log(SCOUT)) : NAN;
    if (!(log_density(&terms, log(2 * SCOUT)) > scouted))
        return lgamma(d / 2) + log_sum_from_start(&terms, 0, WIDEST_PANEL);
    const struct peak peak = find_peak(&terms);
    if (scouted > peak.height - NEGLIGIBLE)
        return lgamma(d / 2) + log_sum_from_start(&terms, peak.u, peak.panel);
    const double above = integrate(&terms, peak.u, peak.panel, peak.height, 0);
    return lgamma(d / 2) + peak.height + log(above + integrate(&terms, peak.u, -peak.panel, peak.height, above));
}
