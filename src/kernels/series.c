/* The series that have a closed form. On the sphere r^2 = 2 - 2t. */
#include "kernels/series.h"

#include "base/gamma.h"

/* A polynomial's levels are summed term by term, which takes too long beyond this degree. */
static constexpr int DEGREE_MAX = 4096;

static void set_head(struct series *series) {
    for (int m = 0; m < SERIES_HEAD; m++)
        series->head[m] = series->far(series, m, m % 2);
}

/* The correction in Debye's expansions of the Bessel functions (DLMF 10.41.3 and 4), with x = +-p / order. */
static double debye_factor(double p, double x) {
    const double s = p * p, u1 = (3 - 5 * s) / 24, u2 = (81 - s * (462 - 385 * s)) / 1152,
                 u3 = (30375 - s * (369603 - s * (765765 - 425425 * s))) / 414720;
    return 1 + x * (u1 + x * (u2 + x * u3));
}

/* Poisson's distribution. */
static double gaussian_term(const struct series *series, double m, bool) {
    const double mean = series->params[0];
    if (m == 0)
        return -mean;
    const double log_ratio = fabs(m - mean) < mean / 2 ? log1p((m - mean) / mean) : log(m / mean);
    return (m - mean) - m * log_ratio - 0.5 * log(2 * M_PI * m) - stirling_error(m);
}

/* With x = 1 / h^2, the eigenvalue is exp(-x) Gamma(d/2) (2/x)^(d/2 - 1) I_(l + d/2 - 1)(x). */
static double gaussian_shortcut(const struct series *series, double d, double level) {
    const double x = series->params[0], order = level + d / 2 - 1, size = hypot(order, x);
    if (size < 200)
        return NAN;
    return lgamma(d / 2) + (d / 2 - 1) * log(2 / x) + order * (order / (size + x) - asinh(order / x)) +
           log(debye_factor(order / size, 1 / size) / sqrt(2 * M_PI * size));
}

void gaussian_series(const struct kernel *kernel, struct series *series) {
    *series = (struct series){gaussian_term, .last = {INFINITY, INFINITY}, .cusp = INFINITY,
                              .shortcut = gaussian_shortcut, .params = {pow(kernel->params[BANDWIDTH], -2)}};
    set_head(series);
}

/* A Matern kernel mixes Gaussian ones, with an inverse gamma distribution of shape nu and scale b = nu / h^2 on 1 /
 * h^2. So a_m = 2 b^((m + nu) / 2) K_(m - nu)(2 sqrt b) / (Gamma(nu) m!).  */
static double matern_term(const struct series *series, double m, bool) {
    const double nu = series->params[0], b = series->params[1], order = m - nu;
    const double square = 4 * b / order / order, rise = square / (1 + sqrt(1 + square));
    const double p = 1 / (1 + rise);
    return series->params[2] - log_rising(order, nu + 1) + order * (log1p(rise / 2) - rise) - stirling_error(order) +
           log(sqrt(p) * debye_factor(p, -p / order));
}

/* High levels see only the kernel's terms (1 - t)^(nu + j), whose eigenvalues are ratios of gamma functions. */
static double matern_shortcut(const struct series *series, double d, double level) {
    const double nu = series->params[0], b = series->params[1], a = (d - 1) / 2;
    if (level < 32 || 2 * b * (a + nu + 4) > (2 * a + level) * (level - nu - 1))
        return NAN;
    double term = 1, sum = 1;
    for (int j = 0; j < 24 && fabs(term) > 1e-14; j++) {
        term *= -2 * b * (a + nu + j) / ((j + 1) * (2 * a + nu + j + level) * (level - nu - j - 1));
        sum += term;
    }
    return series->params[2] + nu * M_LN2 + log_rising(a, nu) + lgamma(2 * a) - log_rising(level - nu, 2 * (a + nu)) +
           (fabs(term) > 1e-14 ? NAN : log(sum));
}

static void mixture_series(double nu, double bandwidth, struct series *series) {
    const double b = nu / (bandwidth * bandwidth), z = 2 * sqrt(b), factor = nu * log(b) - lgamma(nu);
    *series = (struct series){matern_term, .last = {INFINITY, INFINITY}, .cusp = 2 * nu, .shortcut = matern_shortcut,
                              .params = {nu, b, factor}};
    double log_bessel[SERIES_HEAD] = {0.5 * log(M_PI / (2 * z)) - z}, ratio = 1; /* of order k + 1/2 */
    for (int k = 1; k < SERIES_HEAD; k++) {
        ratio = 1 / ratio + (2 * k - 1) / z;
        log_bessel[k] = log_bessel[k - 1] + log(ratio);
    }
    for (int m = 0; m < SERIES_HEAD; m++)
        series->head[m] = factor + M_LN2 + (m - nu) * log(z / 2) + log_bessel[(int)fabs(m - nu)] - lgamma(m + 1);
}

void laplace_series(const struct kernel *kernel, struct series *series) {
    mixture_series(0.5, kernel->params[BANDWIDTH], series);
}

void matern_series(const struct kernel *kernel, struct series *series) {
    mixture_series(kernel->params[NU], kernel->params[BANDWIDTH], series);
}

static double binomial_term(const struct series *series, double m, bool) {
    const double left = series->params[DEGREE] - m;
    if (left <= 0)
        return left == 0 ? 0 : -INFINITY;
    return log_choose(m, left) + left * log(series->params[OFFSET]);
}

static void binomial_series(double degree, double offset, struct series *series) {
    *series = (struct series){binomial_term, .cusp = INFINITY, .alternates = true, .params = {degree, offset}};
    const int odd = (int)degree % 2;
    series->last[odd] = degree;
    series->last[!odd] = offset > 0 ? degree - 1 : -1;
    set_head(series);
    if (degree > DEGREE_MAX)
        series->far = nullptr;
}

void linear_series(const struct kernel *, struct series *series) { binomial_series(1, 0, series); }

void polynomial_series(const struct kernel *kernel, struct series *series) {
    binomial_series(kernel->params[DEGREE], kernel->params[OFFSET], series);
}
