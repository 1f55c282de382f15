#include "solve/krylov/deflation.h"

#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"

bool deflation_start(struct deflation *deflation, const struct scene *scene, struct rows rows, double ridge,
                     size_t order) {
    const size_t held = rows.first < order ? order : 0;
    const struct span first = {scene->train, 0, held};
    double *factor = allocate_doubles(held * held, "a factor");
    gram_fill(scene->gram, first, first, true, factor, held);
    for (size_t j = 0; j < held; j++)
        factor[j + j * held] += ridge;
    *deflation = (struct deflation){rows, order, ridge, factor};
    return group_all(rows.group, algebra_factor(held, factor));
}

void deflation_clear(struct deflation *deflation) {
    free(deflation->factor);
    *deflation = (struct deflation){0};
}

/* How many of this rank's rows are among the first points. */
static size_t own_first(const struct deflation *deflation) {
    const struct rows rows = deflation->rows;
    return smaller(rows.count, deflation->order - smaller(deflation->order, rows.first));
}

/* Sets the block's rows of the first points to the weights there that fit `residuals` there. */
static void solve_first(const struct deflation *deflation, const double *residuals, size_t width, double *block) {
    const struct rows rows = deflation->rows;
    const size_t order = deflation->order, own = own_first(deflation);
    double *weights = allocate(order * width, sizeof *weights);
    for (size_t c = 0; own > 0 && c < width; c++)
        memcpy(weights + rows.first + c * order, residuals + c * rows.count, own * sizeof *weights);
    group_sum(rows.group, weights, order * width);
    if (own > 0)
        algebra_solve(order, width, deflation->factor, weights);
    for (size_t c = 0; own > 0 && c < width; c++)
        memcpy(block + c * rows.count, weights + rows.first + c * order, own * sizeof *weights);
    free(weights);
}

void deflation_settle(const struct deflation *deflation, struct product *product, size_t width, double *weights,
                      double *residuals) {
    const struct rows rows = deflation->rows;
    double *step = rows_new(rows, 2 * width, nullptr, 0), *fitted = step + rows.count * width;
    solve_first(deflation, residuals, width, step);
    product_apply_part(product, deflation->ridge, step, (struct extent){width, deflation->order, rows.n}, fitted);
    for (size_t at = 0; at < rows.count * width; at++) {
        weights[at] += step[at];
        residuals[at] -= fitted[at];
    }
    free(step);
}

void deflation_complete(const struct deflation *deflation, struct product *product, size_t width,
                        const double *residuals, double *step) {
    const struct rows rows = deflation->rows;
    const size_t own = own_first(deflation);
    double *left = rows_new(rows, width, nullptr, 0);
    for (size_t c = 0; c < width; c++)
        memset(step + c * rows.count, 0, own * sizeof *step);
    product_apply_part(product, 0, step, (struct extent){width, rows.n, deflation->order}, left);
    for (size_t c = 0; c < width; c++)
        for (size_t at = c * rows.count; at < c * rows.count + own; at++)
            left[at] = residuals[at] - left[at];
    solve_first(deflation, left, width, step);
    free(left);
}

struct part_cost deflation_cost(const struct system *system, size_t n, size_t width, size_t order, int ranks) {
    const double m = (double)order, columns = (double)width, rate = gram_flop_rate();
    const double value = gram_seconds(system->kernel, system->train->d);
    const double apply =
        2 * m / (double)n * product_cost(system, n, width, true, ranks, 0).later + m * m * (3 * columns / rate + 5e-10);
    return (struct part_cost){m * m * (value / 2 + 2e-9 + m / 2 / rate) + apply, apply, sizeof(double) * m * m};
}
