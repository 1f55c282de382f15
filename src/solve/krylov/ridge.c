#include "solve/krylov/ridge.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"

/* Rows that ridge_integrate solves for at a time. */
static constexpr int PANEL = 256;

void ridge_shrink(struct ridge *ridge) {
    shifted_clear(&ridge->shifted);
    free(ridge->forward);
    free(ridge->weight_sizes);
    free(ridge->predictions);
    free(ridge->solution.columns);
    free(ridge->solution.noise_gain);
    ridge->forward = ridge->weight_sizes = ridge->predictions = ridge->solution.noise_gain = nullptr;
    ridge->solution.columns = nullptr;
}

static void add_row_squares(const double *rows, size_t count, size_t length, double *squares) {
    for (size_t j = 0; j < length; j++)
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            squares[i] += rows[i + j * count] * rows[i + j * count];
}

/* The root mean square of each of the gauge's columns, from its coordinates in the basis. */
static void sizes_of(const struct ridge *ridge, const double *rows, size_t length, double *sizes) {
    const size_t width = ridge->gauge.width;
    add_row_squares(rows, width, length, memset(sizes, 0, width * sizeof *sizes));
    for (size_t c = 0; c < width; c++)
        sizes[c] = sqrt(sizes[c] / (double)ridge->gauge.n);
    group_share(ridge->shifted.lanczos->rows.group, sizes, width * sizeof *sizes);
}

/* The solution after `steps` steps, in the whole basis. The caller frees it. */
static double *coordinates_at(const struct ridge *ridge, size_t steps) {
    const struct lanczos *lanczos = ridge->shifted.lanczos;
    const size_t width = ridge->gauge.width;
    double *rows = allocate(width * lanczos_before(lanczos, lanczos->steps), sizeof *rows);
    memcpy(rows, ridge->forward, width * lanczos_before(lanczos, steps) * sizeof *rows);
    shifted_back(&ridge->shifted, steps, width, rows);
    return rows;
}

enum finding ridge_assess(struct ridge *ridge, double rounding) {
    const struct lanczos *lanczos = ridge->shifted.lanczos;
    const struct rows rows = lanczos->rows;
    const size_t width = ridge->gauge.width, steps = lanczos->steps, size = lanczos_before(lanczos, steps),
                 next = lanczos_within(lanczos, steps);
    if (!group_all(rows.group, shifted_advance(&ridge->shifted)))
        return FINDING_HOPELESS;
    free(ridge->forward);
    ridge->forward = memcpy(allocate(width * size, sizeof(double)), lanczos->start,
                            width * lanczos_within(lanczos, 0) * sizeof(double));
    shifted_forward(&ridge->shifted, width, ridge->forward);

    double *small = allocate(width * next, sizeof *small), *residuals = rows_new(rows, width, nullptr, 0);
    shifted_residuals(&ridge->shifted, steps, width, ridge->forward, small);
    algebra_multiply(rows.count, width, next, 1, plain(lanczos_columns(lanczos, steps), rows.count),
                     flipped(small, width), 1, residuals);
    gauge_see_residuals(&ridge->gauge, rows, residuals);
    free(residuals);
    free(small);

    double *coordinates = coordinates_at(ridge, steps);
    free(ridge->weight_sizes);
    ridge->weight_sizes = allocate(width, sizeof(double));
    sizes_of(ridge, coordinates, size, ridge->weight_sizes);
    for (size_t c = 0; c < width; c++) {
        struct strand *strand = &ridge->gauge.strands[c];
        strand->rounding = (rounding + DBL_EPSILON * (lanczos->norm + ridge->shifted.ridge)) * ridge->weight_sizes[c];
        strand->earlier = strand->label;
    }
    free(coordinates);
    return gauge_foresee(&ridge->gauge);
}

/* The last step whose residuals were all a few times as large as now, or 0. Sets each strand's `earlier`. */
static size_t find_earlier(struct ridge *ridge) {
    const struct lanczos *lanczos = ridge->shifted.lanczos;
    const size_t width = ridge->gauge.width;
    double *small = allocate(width * (lanczos->width + 1), sizeof *small), *sizes = small + width * lanczos->width;
    size_t steps = lanczos->steps;
    for (bool found = false; !found && --steps > 0;) {
        shifted_residuals(&ridge->shifted, steps, width, ridge->forward, small);
        sizes_of(ridge, small, lanczos_within(lanczos, steps), sizes);
        found = true;
        for (size_t c = 0; c < width; c++)
            found = found &&
                    sizes[c] >= EARLIER_RATIO * (ridge->gauge.strands[c].residual + ridge->gauge.strands[c].rounding);
    }
    for (size_t c = 0; steps > 0 && c < width; c++)
        ridge->gauge.strands[c].earlier = sizes[c];
    free(small);
    return steps;
}

enum finding ridge_look(struct ridge *ridge, size_t points, const double *projected) {
    const struct lanczos *lanczos = ridge->shifted.lanczos;
    const struct scene *scene = lanczos->product->scene;
    const size_t width = ridge->gauge.width, size = lanczos_before(lanczos, lanczos->steps);
    const size_t height = projected ? gram_padded(points) : lanczos->rows.count;
    double *now = coordinates_at(ridge, lanczos->steps), *change = coordinates_at(ridge, find_earlier(ridge));
    for (size_t at = 0; at < width * size; at++)
        change[at] -= now[at];
    const struct operand basis = plain(projected ? projected : lanczos->basis, height);
    double *both = allocate_doubles(2 * height * width, "weights");
    algebra_multiply(height, width, size, 1, basis, flipped(now, width), 0, both);
    algebra_multiply(height, width, size, 1, basis, flipped(change, width), 0, both + height * width);
    free(now);
    free(change);
    free(ridge->predictions);
    ridge->predictions =
        projected ? both : scene_expand(scene, (struct span){scene->test, 0, points}, lanczos->rows, both, 2 * width);
    if (projected)
        group_share(scene->group, both, 2 * height * width * sizeof *both);
    else
        free(both);
    gauge_see_predictions(&ridge->gauge, points, ridge->predictions);
    return gauge_judge(&ridge->gauge);
}

/* Adds the squared length of inv(T + ridge I) times each of `height` rows, which it overwrites. */
static void add_weight_squares(const struct ridge *ridge, size_t height, double *rows, double *squares) {
    shifted_forward(&ridge->shifted, height, rows);
    shifted_back(&ridge->shifted, ridge->shifted.steps, height, rows);
    add_row_squares(rows, height, ridge->gauge.n, squares);
}

/* The same for the weights on this rank's points, each times the size of its noise. */
static void add_scaled_squares(const struct ridge *ridge, size_t height, double *rows, double *squares) {
    const struct lanczos *lanczos = ridge->shifted.lanczos;
    const struct rows own = lanczos->rows;
    const double *scales = lanczos->product->scene->system->noise_scales + own.first;
    double *weights = allocate_doubles(height * own.count, "weights");
    shifted_forward(&ridge->shifted, height, rows);
    shifted_back(&ridge->shifted, ridge->shifted.steps, height, rows);
    algebra_multiply(height, own.count, own.n, 1, plain(rows, height), flipped(lanczos->basis, own.count), 0, weights);
    for (size_t at = 0; at < height * own.count; at++)
        weights[at] *= scales[at / height];
    add_row_squares(weights, height, own.count, squares);
    free(weights);
}

/* ridge^2 trace(inv(T + ridge I)^2) / n, of which this rank takes every so-manieth panel. */
static double train_gain(const struct ridge *ridge, double *rows) {
    const struct group *group = ridge->shifted.lanczos->rows.group;
    const size_t n = ridge->gauge.n, step = PANEL * (size_t)group->size;
    double squares[PANEL] = {0}, sum = 0;
    for (size_t first = PANEL * (size_t)group->rank; ridge->shifted.ridge > 0 && first < n; first += step) {
        memset(rows, 0, PANEL * n * sizeof *rows);
        for (size_t i = 0; i < smaller(PANEL, n - first); i++)
            rows[i + (first + i) * PANEL] = ridge->shifted.ridge;
        add_weight_squares(ridge, PANEL, rows, squares);
    }
    for (size_t i = 0; i < PANEL; i++)
        sum += squares[i] / (double)n;
    group_sum(group, &sum, 1);
    return sum;
}

void ridge_integrate(struct ridge *const *ridges, size_t count) {
    const struct lanczos *lanczos = ridges[0]->shifted.lanczos;
    const struct scene *scene = lanczos->product->scene;
    const size_t n = lanczos->rows.n, m = scene->test->count;
    double *rows = allocate_doubles(PANEL * n, "weights");
    for (size_t r = 0; r < count; r++) {
        ridges[r]->solution.noise_gain = allocate(gram_padded(m), sizeof(double));
        ridges[r]->solution.train_gain = train_gain(ridges[r], rows);
    }
    for (size_t first = 0; first < m; first += PANEL) {
        const struct span points = span_part(cloud_span(scene->test), first, PANEL);
        const size_t height = gram_padded(points.count);
        double *projected = scene_expand(scene, points, lanczos->rows, lanczos->basis, n);
        const bool scaled = scene->system->noise_scales != nullptr;
        for (size_t r = 0; r < count; r++)
            if (scaled || r % (size_t)scene->group->size == (size_t)scene->group->rank)
                (scaled ? add_scaled_squares : add_weight_squares)(ridges[r], height,
                                                                   memcpy(rows, projected, height * n * sizeof *rows),
                                                                   ridges[r]->solution.noise_gain + first);
        free(projected);
    }
    for (size_t r = 0; r < count; r++)
        group_sum(scene->group, ridges[r]->solution.noise_gain, m);
    free(rows);
}
