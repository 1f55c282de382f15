#include "solve/rounding.h"

#include <float.h>
#include <math.h>

#include "base/sums.h"

double *rounding_lengths(struct gram *gram, const struct cloud *cloud) {
    double *lengths = allocate_doubles(cloud->count, "the kernel's diagonal");
    gram_diagonal(gram, cloud, lengths);
    for (size_t i = 0; i < cloud->count; i++)
        lengths[i] = sqrt(fabs(lengths[i]));
    return lengths;
}

struct cloud *audited_cloud(const struct system *system, size_t n, const struct cloud *train) {
    uint32_t rows[AUDITED_ROWS];
    for (size_t i = 0; i < audited_count(n); i++)
        rows[i] = (uint32_t)audited_row(n, i);
    return cloud_of_rows(system->kernel, system->train->x, system->train->d, rows, audited_count(n), train);
}

/* The point nearest to `row` among the first n, or `row` if it is alone. */
static size_t nearest_row(const struct sample *train, size_t n, size_t row) {
    size_t nearest = row;
    double least = INFINITY;
    for (size_t j = 0; j < n; j++) {
        const double square = sum_pair_squares(train->x + row * train->d, -1, train->x + j * train->d, train->d);
        if (square > 0 && square < least) {
            least = square;
            nearest = j;
        }
    }
    return nearest;
}

/* A formula may cancel anywhere, and most of all at small r,
 * so each audited row is tried against its nearest point as well as an arbitrary one. */
double rounding_of_kernel(const struct system *system, const double *lengths, size_t n) {
    const struct kernel *kernel = system->kernel;
    const struct sample *train = system->train;
    const size_t pairs = 2 * audited_count(n), d = train->d;
    double squares = 0;
    for (size_t pair = 0; kernel->type->rounding && pair < pairs; pair++) {
        const size_t i = audited_row(n, pair / 2), j = pair % 2 ? nearest_row(train, n, i) : i / 2;
        const double *x = train->x + i * d, *z = train->x + j * d;
        const double error =
            kernel->type->rounding(kernel, sqrt(sum_pair_squares(x, -1, z, d)), sum_products(x, z, d)) /
            (lengths[i] * lengths[j]);
        squares += isfinite(error) ? error * error / (double)pairs : 0;
    }
    return hypot(DBL_EPSILON / 2 * kernel_stages(kernel), sqrt(squares));
}
