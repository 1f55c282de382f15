#include "theory/meridian.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/gram.h"
#include "theory/harmonics.h"

/* Levels are trusted while their rounding errors stay below this share of the mass that is left. */
static constexpr double TRUSTED = 1e-5;

/* A level of 0 is truly so if one of the next two is this far above its rounding error. */
static constexpr double CLEAR = 1e6;

/* Masses that fall more steeply than this power, and ever more so, are those of a smooth kernel. */
static constexpr double STEEP = 10.0;

/* The first point is the pole. */
static void along_meridian(void *context, const double *angles, size_t count, double *values) {
    const struct kernel *kernel = context;
    double *x = allocate_doubles(2 * (count + 1), "points");
    for (size_t i = 0; i <= count; i++)
        sincos(i ? angles[i - 1] : 0, &x[2 * i + 1], &x[2 * i]);
    struct cloud *cloud = cloud_new(kernel, x, count + 1, 2, nullptr);
    struct gram *gram = gram_new(kernel, vector_code(), cloud);
    gram_fill(gram, (struct span){cloud, 1, count}, (struct span){cloud, 0, 1}, false, values, count);
    gram_free(gram);
    cloud_free(cloud);
    free(x);
}

double meridian_trace(const struct kernel *kernel) {
    double trace = 0;
    along_meridian((void *)kernel, &(double){0}, 1, &trace);
    return trace;
}

static double far_away(const struct kernel *kernel, double dot) {
    return formula_evaluate(kernel->formula, (const double[]){sqrt(2 - 2 * dot), dot, kernel->n, kernel->d}, nullptr);
}

/* Quadrature cannot tell small levels from none, but far off the sphere a polynomial shows its degree. */
double meridian_degree(const struct kernel *kernel) {
    for (int k = 40; kernel->formula && k >= 10; k /= 2) {
        const double near = far_away(kernel, -ldexp(1, k)), far = far_away(kernel, -ldexp(2, k));
        const double degree = log2(far / near);
        if (!isinf(far))
            return degree > 0.5 && fabs(degree - round(degree)) < 0.1 && !formula_has_steps(kernel->formula)
                       ? round(degree)
                       : INFINITY;
    }
    return INFINITY;
}

static bool masses_in(double d, const struct kernel *kernel, struct profile versions[VERSIONS]) {
    struct profile *masses = &versions[BEST];
    *masses = (struct profile){d, .rest = meridian_trace(kernel)};
    double coefficients[LEVELS_EXPANDED + 2] = {0}, unclear[LEVELS_EXPANDED] = {0}, error = 1e-15 * masses->rest;
    const size_t levels = gegenbauer_levels(d);
    const double size = sqrt(gegenbauer_expand(d, along_meridian, (void *)kernel, levels, coefficients));
    const double degree = meridian_degree(kernel);
    for (size_t l = 0; isfinite(size) && l < levels && masses->rest > 0; l++) {
        const double root = exp(harmonics_log_count(d, (double)l) / 2), noise = gegenbauer_noise(l) * size * root;
        const double mass = fabs(coefficients[l]) * root > 10 * noise ? coefficients[l] * root : 0;
        const double rest = masses->rest - mass;
        error = hypot(error, noise);
        if (mass < -1e3 * noise || rest < -1e3 * error)
            return false;
        const bool ends = (double)l == degree && fabs(rest) < 100 * error;
        if (error > TRUSTED * (ends ? mass : rest) && l > 0)
            break;
        if (mass <= 0 && fmax(coefficients[l + 1], coefficients[l + 2]) * root <= CLEAR * noise)
            unclear[l] = fmax(10 * noise, DBL_MIN);
        masses->values[masses->count++] = fmax(mass, 0);
        masses->rest = ends ? 0 : fmax(rest, error);
    }
    profile_extend(versions);
    for (size_t l = 0; l < masses->count; l++)
        versions[CHECK].values[l] += unclear[l];
    return masses->count > 0;
}

bool meridian_masses(const struct kernel *kernel, struct profile versions[VERSIONS]) {
    return masses_in(kernel->d, kernel, versions);
}

/* The power at which the kernel falls from its peak, at the shortest distances where doubles show it. */
static double power_at_pole(const struct kernel *kernel) {
    for (int k = 26; k > 8; k -= 2) {
        double values[4];
        along_meridian((void *)kernel, (const double[]){0, ldexp(1, -k), ldexp(2, -k), ldexp(4, -k)}, 4, values);
        if (!(values[0] - values[1] > 1e-11 * values[0]))
            continue;
        const double near = log2((values[0] - values[2]) / (values[0] - values[1])),
                     far = log2((values[0] - values[3]) / (values[0] - values[2]));
        return fabs(near - far) < 0.02 ? round(100 * (2 * near - far)) / 100 : NAN;
    }
    return NAN;
}

/* A term r^c gives Fourier coefficients that go like l^-(c + 1), and those are the easiest levels to see. */
double meridian_cusp(const struct kernel *kernel) {
    const double power = power_at_pole(kernel);
    if (power < 1.9)
        return power;
    struct profile circle[VERSIONS];
    if (!masses_in(2, kernel, circle))
        return NAN;
    const struct profile *best = &circle[BEST];
    if (best->exponent > 0)
        return best->exponent;
    return best->count < 8 || profile_exponent(best, best->count) > STEEP ? INFINITY : NAN;
}

/* A parity has ended if the other one goes on alone. A kernel of the distance alone has no such symmetry. */
void meridian_last_levels(const struct kernel *kernel, double last[2]) {
    struct profile circle[VERSIONS];
    last[0] = last[1] = meridian_cusp(kernel) < INFINITY ? INFINITY : meridian_degree(kernel);
    if (!kernel->formula || !formula_uses(kernel->formula, "dot") || !masses_in(2, kernel, circle))
        return;
    double seen[2] = {-2, -1};
    for (size_t l = 0; l < circle[BEST].count; l++)
        seen[l % 2] = circle[BEST].values[l] > 0 ? (double)l : seen[l % 2];
    for (int odd = 0; odd < 2; odd++)
        if (seen[odd] + 2 < seen[!odd])
            last[odd] = seen[odd];
}
