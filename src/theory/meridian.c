#include "theory/meridian.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernels/gram.h"
#include "theory/harmonics.h"

/* Levels are trusted while their rounding errors stay below this share of the mass that is left. */
#define TRUSTED 1e-5

/* A remainder that falls from this multiple of its rounding error to nothing ends a kernel of finite rank. */
#define ABRUPT 1e8

/* Masses that fall more steeply than this power, and ever more so, are those of a smooth kernel. */
#define STEEP 10.0

/* The first point is the pole. */
static void along_meridian(void *context, const double *angles, size_t count, double *values) {
    const struct kernel *kernel = context;
    double *x = allocate_doubles(2 * (count + 1), "points");
    for (size_t i = 0; i <= count; i++)
        sincos(i ? angles[i - 1] : 0, &x[2 * i + 1], &x[2 * i]);
    struct cloud *cloud = cloud_new(kernel, x, count + 1, 2, NULL);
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

static bool masses_in(double d, const struct kernel *kernel, struct profile *masses) {
    *masses = (struct profile){d, .rest = meridian_trace(kernel)};
    double coefficients[LEVELS_EXPANDED], error = 1e-15 * masses->rest;
    const size_t levels = gegenbauer_levels(d);
    const double size = sqrt(gegenbauer_expand(d, along_meridian, (void *)kernel, levels, coefficients));
    for (size_t l = 0; isfinite(size) && l < levels; l++) {
        const double root = exp(harmonics_log_count(d, (double)l) / 2), noise = gegenbauer_noise(l) * size * root;
        const double mass = fabs(coefficients[l]) * root > 10 * noise ? coefficients[l] * root : 0;
        const double rest = masses->rest - mass;
        error = hypot(error, noise);
        if (mass < -1e3 * noise || rest < -1e3 * error)
            return false;
        const bool ends = fabs(rest) < 10 * error && masses->rest > ABRUPT * error;
        if (!ends && error > TRUSTED * rest)
            break;
        masses->values[masses->count++] = fmax(mass, 0);
        masses->rest = ends ? 0 : rest;
        if (ends)
            break;
    }
    return masses->count > 0;
}

bool meridian_masses(const struct kernel *kernel, struct profile versions[VERSIONS]) {
    const bool ok = masses_in(kernel->d, kernel, &versions[BEST]);
    profile_extend(versions);
    return ok;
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
    if (!masses_in(2, kernel, &circle[BEST]))
        return NAN;
    const double exponent = profile_extend(circle);
    const size_t count = circle[BEST].count;
    if (!isnan(exponent))
        return exponent;
    return circle[BEST].rest == 0 || (count >= 4 && profile_exponent(&circle[BEST], count) > STEEP) ? INFINITY : NAN;
}
