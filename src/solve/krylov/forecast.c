#include "solve/krylov/forecast.h"

#include <math.h>
#include <stdlib.h> // DEBUG

#include "solve/krylov/cg.h" // DEBUG

/* Of a rank's memory, or so many bytes if that is less, go to the factor of low rank. */
#define LOW_RANK_SHARE 0.5
#define LOW_RANK_BYTES_MAX 8e9

static struct texture texture_of(const struct kernel *kernel) {
    return kernel->type->texture ? kernel->type->texture(kernel) : (struct texture){1, 1, INFINITY};
}

/* The degree up to which there are `count` polynomials: C(degree + dimension, degree) = count. */
static double degree_of(double count, double dimension) {
    double degree = 0;
    for (double reached = 1; degree < 2 * dimension; degree++) {
        const double next = reached * (dimension + degree + 1) / (degree + 1);
        if (next >= count)
            return degree + log(fmax(1, count / reached)) / log(next / reached);
        reached = next;
    }
    return exp((log(count) + lgamma(dimension + 1)) / dimension) - (dimension + 1) / 2;
}

/* The share of the trace that lies past the first `count` eigenvalues. */
static double tail(const struct system *system, double count) {
    const struct texture texture = texture_of(system->kernel);
    const double dimension = isfinite(texture.degree) ? (double)system->train->d : system->dimension;
    const double degree = degree_of(count, dimension);
    if (degree >= texture.degree)
        return 1e-16;
    const double rate = (dimension + degree / 2) / (dimension + degree) / (texture.length * texture.length);
    const double smooth = degree + 1 > rate ? exp((degree + 1) * log(rate) - lgamma(degree + 2) - rate) * 1.5 : 1;
    const double rough =
        isfinite(texture.cusp) ? 2 * pow(1 + degree * texture.length / sqrt(texture.cusp), -texture.cusp) : 0;
    return fmin(1, fmax(1e-16, fmax(smooth, rough)));
}

/* The ratio of the largest to the smallest eigenvalue of K + ridge I, once the first `count` are set aside. */
static double condition(const struct system *system, const struct fit *fit, double count) {
    const double n = (double)fit->n, least = tail(system, n) / (system->dimension < 4 ? 8 : 3);
    const double most = n / count * (tail(system, count) - tail(system, 2 * count)) + 2 * tail(system, count);
    return fmax(1, (most + fit->ridge) / (least + fit->ridge));
}

struct design forecast_design(const struct system *system, const struct fit *fit, double dimension) {
    const double n = (double)fit->n, cusp = texture_of(system->kernel).cusp, scale = cbrt(n / 1e4);
    const bool low = dimension < 6;
    double rank = low ? 64 * scale : 300 * scale * scale, neighbours = (low ? 8 + 8 * dimension : 30) * scale;
    if (cusp > 1 && fit->ridge > 0)
        rank = 500 * scale * scale;
    if (system->kernel->type->geometry == GEOMETRY_DOT || dimension > 24 || fit->ridge > 3 * tail(system, rank))
        neighbours = 0;
    rank = fmin(rank, fmin(LOW_RANK_SHARE * system->bytes, LOW_RANK_BYTES_MAX) / (2 * sizeof(double) * n));
    return (struct design){(size_t)KNOB("RANK", fmin(rank, 4000)), (size_t)KNOB("K", fmin(neighbours, 200)),
                           KNOB("TAU", low ? 0 : fmin(2, (dimension - 5) / 4))};
}

double forecast_iterations(const struct system *system, const struct fit *fit, struct design design, size_t width) {
    const double cusp = texture_of(system->kernel).cusp, digits = 1 - log10(fmin(system->tolerance, 1e-3));
    const double plain = 1 + sqrt(condition(system, fit, (double)(design.rank + 8 * width)));
    const double screened = design.neighbours ? (system->dimension < 6 ? 3 : 4) * pow(2, cusp - 1) : INFINITY;
    return 1 + digits * fmin(0.7 * plain, screened);
}

double forecast_steps(const struct system *system, const struct fit *fit, size_t width) {
    const double digits = 4 - log10(fmin(system->tolerance, 1e-3));
    double best = INFINITY;
    for (size_t count = 2 * width; count < 2 * (fit->n + width); count *= 2)
        best = fmin(best,
                    1.3 * (double)count / (double)width + 0.5 * digits * sqrt(condition(system, fit, (double)count)));
    return best;
}
