/* Each polynomial of the first k coordinates starts a chain in the next, by the recurrence
 * x p_j = b_(j+1) p_(j+1) + b_j p_(j-1) of orthonormal polynomials. */
#include "solve/extended/polynomials.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

double polynomials_homogeneous(double d, double degree) {
    double count = degree >= 0;
    for (size_t i = 1; (double)i <= fmin(degree, d - 1) && isfinite(count); i++)
        count = round(count * (fmax(degree, d - 1) + (double)i) / (double)i);
    return count;
}

double polynomials_count(const struct source *source, double d, double degree) {
    return source->support == SUPPORT_SPHERE
               ? polynomials_homogeneous(d, degree) + polynomials_homogeneous(d, degree - 1)
               : polynomials_homogeneous(d + 1, degree);
}

struct chain {
    const struct source *source;
    double d, k;  /* the coordinates: all, and up to the chain's own */
    double start; /* the degree that it starts from */
    double width; /* half that of the box */
};

/* On the sphere Gegenbauer's, for the sphere of the first k coordinates. */
static double coefficient(const struct chain *chain, double j) {
    if (chain->source->normal)
        return sqrt(j / chain->d);
    if (chain->source->support != SUPPORT_SPHERE)
        return chain->width * j / sqrt(4 * j * j - 1);
    const double order = chain->start + chain->k / 2 - 1;
    return sqrt(j == 1 ? 1 / (2 + 2 * order) : j * (j + 2 * order - 1) / (4 * (j + order) * (j + order - 1)));
}

/* A harmonic of the first k coordinates carries their length to the power of its degree. Step j shrinks the root mean
 * square of that by this factor. */
static double shrinkage(const struct chain *chain, double j) {
    const double twice = 2 * (chain->start + j - 1);
    return chain->source->support == SUPPORT_SPHERE ? sqrt((chain->k + twice) / (chain->d + twice)) : 1;
}

static struct recurrence step_of(const struct chain *chain, size_t j, size_t parent, size_t grandparent) {
    const double at = (double)j;
    return (struct recurrence){(uint32_t)chain->k - 1, (uint32_t)parent, (uint32_t)grandparent,
                               1 / (coefficient(chain, at) * shrinkage(chain, at)),
                               j > 1 ? coefficient(chain, at - 1) / shrinkage(chain, at - 1) : 0};
}

/* Returns half the width. A coordinate that never changes gets 1. */
static double measure_box(const struct sample *train, size_t k, double *centre) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < train->count; i++) {
        low = fmin(low, train->x[i * train->d + k]);
        high = fmax(high, train->x[i * train->d + k]);
    }
    *centre = low / 2 + high / 2;
    return high > low ? high / 2 - low / 2 : 1;
}

struct polynomials polynomials_of(const struct system *system) {
    const size_t d = system->train->d, degree = system->features.degree, total = (size_t)system->features.count;
    const struct polynomials made = {allocate(total, sizeof(struct recurrence)),
                                     system->source->support == SUPPORT_SPHERE, allocate(d, sizeof(double))};
    struct start {
        size_t index, degree;
    } *open = allocate(total, sizeof *open); /* those below the full degree */
    size_t count = 1, open_count = 1;
    for (size_t k = 0; k < d; k++) {
        struct chain chain = {system->source, (double)d, (double)k + 1, .width = 1};
        if (system->source->support == SUPPORT_FILES)
            chain.width = measure_box(system->train, k, &made.centre[k]);
        for (const struct start *start = open, *end = open + open_count; start < end; start++) {
            const size_t length = smaller(degree - start->degree, made.radial && k == 0 ? 1 : degree);
            chain.start = (double)start->degree;
            for (size_t j = 1, parent = start->index, grandparent = 0; j <= length; j++) {
                made.steps[count] = step_of(&chain, j, parent, grandparent);
                if (start->degree + j < degree)
                    open[open_count++] = (struct start){count, start->degree + j};
                grandparent = parent;
                parent = count++;
            }
        }
    }
    free(open);
    return made;
}

void polynomials_clear(const struct polynomials *polynomials) {
    free(polynomials->steps);
    free(polynomials->centre);
}
