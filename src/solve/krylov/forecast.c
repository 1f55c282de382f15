#include "solve/krylov/forecast.h"

#include <math.h>

/* Of a rank's memory, or so many bytes if that is less, go to the dense factor. */
static constexpr double MEMORY_SHARE = 0.5;
static constexpr double LOW_RANK_BYTES_MAX = 8e9;

static constexpr int RANK_MAX = 4000;
static constexpr int DEFLATED_MAX = 8000;
static constexpr int NEIGHBOURS_MAX = 200;
static constexpr int ITERATIONS_MAX = 1000;

/* Up to the first dimension many neighbours screen off the rest. Up to the second a few damped ones still help. */
static constexpr double LOW_DIMENSION_MAX = 5.3;
static constexpr double SCREENING_DIMENSION_MAX = 28.0;

static constexpr double SUFFICIENT_CONDITION = 2.5;

/* A ReLU kernel's odd and even levels differ in size, so Lanczos's method takes so many times the steps. */
static constexpr double ANTIPODAL_STEPS = 1.5;

/* With its length in units of the points' spread. */
static struct texture texture_of(const struct system *system) {
    const struct kernel *kernel = system->kernel;
    if (!kernel->type->texture)
        return (struct texture){1, 1, INFINITY};
    struct texture texture = kernel->type->texture(kernel);
    texture.length /= system->spread > 0 && kernel->type->geometry == GEOMETRY_DISTANCE ? system->spread : 1;
    return texture;
}

/* The degree up to which there are `count` polynomials: C(degree + dimension, degree) = count. */
static double degree_of(double count, double dimension) {
    double reached = 1;
    for (size_t step = 0; step < (size_t)(2 * dimension); step++) {
        const double degree = (double)step, next = reached * (dimension + degree + 1) / (degree + 1);
        if (next >= count)
            return degree + log(fmax(1, count / reached)) / log(next / reached);
        reached = next;
    }
    return exp((log(count) + lgamma(dimension + 1)) / dimension) - (dimension + 1) / 2;
}

/* The logarithm of the share of a smooth kernel's trace that lies past a degree. */
static double log_smooth_tail(struct texture texture, double degree, double dimension) {
    const double rate = (dimension + degree / 2) / (dimension + degree) / (texture.length * texture.length);
    return degree + 1 > rate ? (degree + 1) * log(rate) - lgamma(degree + 2) - rate + log(1.5) : 0;
}

/* The share of the trace that lies past the first `count` eigenvalues. */
static double tail(const struct system *system, double count) {
    const struct texture texture = texture_of(system);
    const double dimension = isfinite(texture.degree) ? (double)system->train->d : system->dimension;
    const double degree = degree_of(count, dimension);
    if (degree >= texture.degree)
        return 1e-16;
    const double smooth = exp(log_smooth_tail(texture, degree, dimension));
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

/* Whether only a direct solver has a chance. */
static bool is_past_double(const struct system *system, const struct fit *fit) {
    return tail(system, (double)fit->n) + fit->ridge < 1e-9;
}

/* Features lose most bits where there are as many as points: polynomials in proportion to their degree, and smooth
 * random ones up to twice as many as their kernel. ReLUs lose many only in the fewest dimensions. */
double forecast_bits(const struct system *system, const struct fit *fit) {
    const struct features *features = &system->features;
    const double n = (double)fit->n, dimension = system->dimension, order = fmin(n, features->count);
    const double closeness = order / fmax(n, features->count), degree = degree_of(order, dimension);
    if (fit->ridge > 0 || features->kind == FEATURES_POINTS)
        return 0;
    if (features->kind == FEATURES_RANDOM && features->activation == ACTIVATION_RELU)
        return 30 * log2(order) / pow(dimension, 1.5);
    if (features->kind == FEATURES_RANDOM)
        return 15 - (1.5 + closeness / 2) *
                        log_smooth_tail((struct texture){.length = features->length}, degree, dimension) / M_LN2;
    if (!system->kernel || n > features->count)
        return 20 + 2.3 * (double)features->degree * closeness;
    const struct texture texture = texture_of(system);
    if (isfinite(texture.cusp) || system->source->support != SUPPORT_SOLID)
        return 0;
    return 15 - log_smooth_tail(texture, degree, dimension) / M_LN2;
}

/* The least rank, up to `most`, that needs no neighbours; or 0. */
static double sufficient_rank(const struct system *system, const struct fit *fit, double most) {
    const double margin = texture_of(system).cusp < INFINITY ? 1.5 : 3; /* landmarks stop early if they can */
    for (size_t rank = 64; (double)rank <= most; rank += rank / 2)
        if (condition(system, fit, (double)rank) < SUFFICIENT_CONDITION)
            return fmin(most, margin * (double)rank);
    return 0;
}

/* Sizes are those that were quickest at n = 10^4, and grow with this so that the set-up keeps its share of the time. */
static double scale_of(const struct fit *fit) { return cbrt((double)fit->n / 1e4); }
static double typical_rank(const struct fit *fit) { return 300 * scale_of(fit) * scale_of(fit); }

static struct design with_neighbours(const struct system *system, const struct fit *fit, double dimension) {
    const double scale = scale_of(fit), n = (double)fit->n;
    const bool rough = texture_of(system).cusp <= 1, low = dimension < LOW_DIMENSION_MAX;
    const double room = sqrt(fmax(0, MEMORY_SHARE * system->bytes) / sizeof(double));
    const double deflated = (low ? 30 * dimension * dimension : 1300) * (rough ? 1 : 1.5) * scale * scale;
    const double neighbours = low ? (6 + 11 * dimension) * scale : 20 * scale;
    const double more = (rough ? 1 : 1.5) * (system->kernel->type->antipodal && low ? 1.5 : 1);
    return (struct design){.neighbours = (size_t)fmin(fmax(8, more * neighbours), NEIGHBOURS_MAX),
                           .deflated = (size_t)fmin(fmin(deflated, n / 4), fmin(room, DEFLATED_MAX)),
                           .damping = fmin(1, fmax(0, (dimension - 8) / 4))};
}

struct design forecast_design(const struct system *system, const struct fit *fit, double dimension, int ranks) {
    const bool distances = system->kernel->type->geometry != GEOMETRY_DOT;
    const double cusp = texture_of(system).cusp, typical = typical_rank(fit);
    const double columns =
        fmax(0, fmin(MEMORY_SHARE * system->bytes, LOW_RANK_BYTES_MAX)) / sizeof(double) / (double)fit->n;
    const double most = fmin(fmin(RANK_MAX, columns * ranks), distances ? 3 * typical : INFINITY);
    const bool screens_well = dimension < LOW_DIMENSION_MAX && cusp < INFINITY;
    const double sufficient = sufficient_rank(system, fit, screens_well ? fmin(most, typical / 2) : most);
    if (sufficient > 0)
        return (struct design){.rank = (size_t)sufficient};
    if (!distances || dimension > SCREENING_DIMENSION_MAX)
        return (struct design){.rank = (size_t)fmin(most, (cusp > 1 ? 3 : 1.5) * typical)};
    return with_neighbours(system, fit, dimension);
}

double forecast_iterations(const struct system *system, const struct fit *fit, struct design design, size_t width) {
    const double cusp = texture_of(system).cusp, digits = 1 - log10(fmin(system->tolerance, 1e-3));
    const double plain = 1.5 * sqrt(condition(system, fit, (double)(design.rank + design.deflated + 8 * width)));
    const double screened = !design.neighbours   ? INFINITY
                            : design.damping > 0 ? 0.45 * plain
                            : cusp < INFINITY    ? 2.3 * pow(1.2, cusp - 1)
                                                 : 3 * pow(plain, 0.3);
    return is_past_double(system, fit) ? ITERATIONS_MAX : fmin(ITERATIONS_MAX, 1 + digits * fmin(plain, screened));
}

double forecast_steps(const struct system *system, const struct fit *fit, size_t width) {
    const double digits = 4 - log10(fmin(system->tolerance, 1e-3));
    double best = INFINITY;
    for (size_t count = 2 * width; count < 2 * (fit->n + width); count *= 2)
        best = fmin(best,
                    1.3 * (double)count / (double)width + 0.4 * digits * sqrt(condition(system, fit, (double)count)));
    return is_past_double(system, fit) ? INFINITY : best * (system->kernel->type->antipodal ? ANTIPODAL_STEPS : 1);
}
