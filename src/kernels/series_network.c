/* The series of the network kernels. On the sphere all points have one length, so a layer is a function of
 * g = Sigma / cap, built from asin g and sqrt(1 - g^2), and singular at g = +-1.
 *
 * The head comes from arithmetic on power series, in which every term is positive. Later terms are decided by the
 * singularities nearest to t = 0 on either side: Cauchy's integral around each is an inverse Laplace transform, which
 * is taken at knots evenly spaced in log m. Beyond the last knot the terms follow a power of m. */
#include <complex.h>
#include <math.h>
#include <string.h>

#include "kernels/series.h"

typedef long double complex number;

static constexpr double FIRST_KNOT = 128.0;
#define KNOT_STEP (1.0 / 6)
static constexpr int TALBOT_NODES = 12;
static constexpr int STENCIL = 8;

struct network {
    long double w, b;
    int depth;
    bool relu, tangent;
};

struct layer {
    number sigma, slope; /* slope = w E[phi' phi'], which is also the derivative of sigma by the Sigma below */
};

static long double cap_of(const struct network *net, long double diagonal) {
    return net->relu ? diagonal : diagonal + 0.5L;
}

static long double next_diagonal(const struct network *net, long double diagonal) {
    return net->b + net->w * (net->relu ? diagonal / 2 : 2 / M_PIl * asinl(diagonal / cap_of(net, diagonal)));
}

static struct layer layer_at(const struct network *net, long double cap, number g) {
    const number root = csqrtl(1 - g) * csqrtl(1 + g), angle = casinl(g);
    if (!net->relu)
        return (struct layer){net->b + 2 * net->w / M_PIl * angle, 2 * net->w / (M_PIl * cap) / root};
    const number slope = net->w / (2 * M_PIl) * (M_PIl / 2 + angle);
    return (struct layer){net->b + cap * (net->w / (2 * M_PIl) * root + slope * g), slope};
}

/* Theta, or t Sigma'(t), whose singular part stands out as well as Theta's. Sets `regular` for a real t. */
static number evaluate(const struct network *net, number t, bool *regular) {
    number sigma = net->w * t + net->b, value = net->tangent ? sigma : net->w * t;
    long double diagonal = net->w + net->b;
    *regular = true;
    for (int i = 0; i < net->depth; i++) {
        const long double cap = cap_of(net, diagonal);
        *regular = *regular && fabsl(creall(sigma)) <= cap;
        const struct layer layer = layer_at(net, cap, sigma / cap);
        sigma = layer.sigma;
        value = layer.slope * value + (net->tangent ? sigma : 0);
        diagonal = next_diagonal(net, diagonal);
    }
    return value;
}

/* The distance to the singularity on one side. */
static long double radius_of(const struct network *net, int side) {
    long double inside = 1, outside = (cap_of(net, net->w + net->b) - side * net->b) / net->w;
    for (int i = 0; !net->relu && i < 70; i++) {
        const long double middle = sqrtl(inside * outside);
        bool regular = false;
        evaluate(net, side * middle, &regular);
        *(regular ? &inside : &outside) = middle;
    }
    return net->relu && side > 0 ? 1 : outside;
}

/* |singularity|^m times its share of a_m, on Talbot's contour as tuned by Trefethen, Weideman and Schmelzer (2006). */
static long double share_of_term(const struct network *net, long double singularity, double m) {
    bool regular = false;
    const long double constant = creall(evaluate(net, singularity * expl(-4 / (long double)m), &regular));
    long double sum = 0;
    for (int k = 0; k < TALBOT_NODES; k++) {
        const long double angle = M_PIl * (k + 0.5L) / TALBOT_NODES, cotangent = 1 / tanl(0.6407L * angle);
        const number z = 2 * TALBOT_NODES * (0.5017L * angle * cotangent - 0.6122L + 0.2645L * angle * I);
        const number speed = 0.5017L * (cotangent - 0.6407L * angle * (1 + cotangent * cotangent)) + 0.2645L * I;
        sum += cimagl((evaluate(net, singularity * cexpl(-z / m), &regular) - constant) * cexpl(z) * speed);
    }
    return 2 * sum / m / (net->tangent ? 1 : m);
}

/* Term m of the product of two series. */
static double product_term(const double *a, const double *b, int m) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k <= m; k++)
        sum += a[k] * b[m - k];
    return sum;
}

/* y = (1 - g^2)^(-1/2) solves (1 - g^2) y' = (g^2)' y / 2. */
static void inverse_root(const double *g, double *y) {
    double square[SERIES_HEAD];
    for (int m = 0; m < SERIES_HEAD; m++)
        square[m] = product_term(g, g, m);
    y[0] = 1 / sqrt(1 - square[0]);
    for (int m = 1; m < SERIES_HEAD; m++) {
        double sum = 0;
        for (int k = 1; k <= m; k++)
            sum += (m - 0.5 * k) * square[k] * y[m - k];
        y[m] = sum / (m * (1 - square[0]));
    }
}

/* Sets the terms after the first of the series whose derivative is factor a g'. */
static void integrate(double factor, const double *a, const double *g, double *out) {
    double derivative[SERIES_HEAD];
    for (int m = 1; m < SERIES_HEAD; m++)
        derivative[m - 1] = m * g[m];
    for (int m = 1; m < SERIES_HEAD; m++)
        out[m] = factor * product_term(a, derivative, m - 1) / m;
}

/* The series are in t / radius, so that their terms stay in range. */
static void set_head(const struct network *net, double radius, struct series *series) {
    double sigma[SERIES_HEAD] = {(double)net->b, (double)net->w * radius}, theta[SERIES_HEAD];
    double g[SERIES_HEAD], root[SERIES_HEAD], slope[SERIES_HEAD];
    memcpy(theta, sigma, sizeof theta);
    long double diagonal = net->w + net->b;
    for (int i = 0; i < net->depth; i++) {
        const double cap = (double)cap_of(net, diagonal);
        for (int m = 0; m < SERIES_HEAD; m++)
            g[m] = sigma[m] / cap;
        const struct layer at_zero = layer_at(net, cap, g[0]);
        inverse_root(g, root);
        slope[0] = (double)creall(at_zero.slope);
        sigma[0] = (double)creall(at_zero.sigma);
        if (net->relu)
            integrate((double)net->w / (2 * M_PI), root, g, slope);
        for (int m = 1; !net->relu && m < SERIES_HEAD; m++)
            slope[m] = slope[0] / root[0] * root[m];
        integrate(cap, slope, g, sigma);
        for (int m = SERIES_HEAD - 1; m >= 0; m--)
            theta[m] = sigma[m] + (net->tangent ? product_term(slope, theta, m) : 0);
        diagonal = next_diagonal(net, diagonal);
    }
    for (int m = 0; m < SERIES_HEAD; m++)
        series->head[m] = log(theta[m]) - m * log(radius);
}

static double last_slope(const double *knots) {
    return (knots[SERIES_KNOTS - 1] - knots[SERIES_KNOTS - 1 - STENCIL]) / (STENCIL * KNOT_STEP);
}

static double far_term(const struct series *series, double m, bool odd) {
    static const double weights[STENCIL] = {1, -7, 21, -35, 35, -21, 7, -1}; /* barycentric */
    const double *knots = series->knots[odd];
    const double x = log(m / FIRST_KNOT) / KNOT_STEP, geometric = m * series->params[0];
    if (x >= SERIES_KNOTS - 1)
        return knots[SERIES_KNOTS - 1] + round(2 * last_slope(knots)) / 2 * (x - (SERIES_KNOTS - 1)) * KNOT_STEP -
               geometric;
    const int first = (int)fmin(fmax(x - 3, 0), SERIES_KNOTS - STENCIL);
    double sum = 0, total = 0;
    for (int k = 0; k < STENCIL; k++) {
        const double weight = weights[k] / (x - (first + k) + 1e-200);
        sum += weight * knots[first + k];
        total += weight;
    }
    return sum / total - geometric;
}

/* The knots must meet the head, and end on a whole or half power. Very deep networks can fail either test. */
static bool knots_are_sound(const struct series *series, bool odd) {
    const int m = SERIES_HEAD - 2 + odd;
    return isfinite(series->last[odd]) || (fabs(far_term(series, m, odd) - series->head[m]) < 1e-7 &&
                                           fabs(remainder(last_slope(series->knots[odd]), 0.5)) < 1e-4);
}

static void network_series(const struct kernel *kernel, bool relu, bool tangent, struct series *series) {
    const struct network net = {kernel->params[WEIGHT_VARIANCE], kernel->params[BIAS_VARIANCE],
                                (int)kernel->params[DEPTH], relu, tangent};
    const long double right = radius_of(&net, 1), left = radius_of(&net, -1);
    *series = (struct series){
        .last = {INFINITY, INFINITY}, .cusp = tangent ? 1 : 3, .alternates = true, .params = {(double)logl(right)}};
    if (!relu)
        series->cusp = INFINITY;
    if (net.b == 0 && !relu)
        series->last[0] = -1;
    if (net.b == 0 && relu && net.depth == 1)
        series->last[1] = 1;
    set_head(&net, (double)right, series);
    for (int k = 0; k < SERIES_KNOTS; k++) {
        const double m = FIRST_KNOT * exp(k * KNOT_STEP);
        const long double fading = powl(right / left, m), steady = share_of_term(&net, right, m);
        const long double alternating = fading > 1e-18L ? fading * share_of_term(&net, -left, m) : 0;
        series->knots[0][k] = (double)logl(steady + alternating);
        series->knots[1][k] = (double)logl(steady - alternating);
    }
    if (knots_are_sound(series, false) && knots_are_sound(series, true))
        series->far = far_term;
}

void relu_ntk_series(const struct kernel *kernel, struct series *series) { network_series(kernel, true, true, series); }
void relu_nngp_series(const struct kernel *kernel, struct series *series) {
    network_series(kernel, true, false, series);
}
void erf_ntk_series(const struct kernel *kernel, struct series *series) { network_series(kernel, false, true, series); }
void erf_nngp_series(const struct kernel *kernel, struct series *series) {
    network_series(kernel, false, false, series);
}
