/* A target in k coordinates has parts only in the harmonics that depend on those. With y_1 = t_1, y_2 = s_1 t_2,
 * y_3 = s_1 s_2 t_3, ... and s = sqrt(1 - t^2), they are products of one function of each t_i: s^m p_(l-m)(t), where p
 * is for the dimension d - i + 1 + 2m, and m is the level of the factors after it. So a grid of Gauss's rules is
 * transformed one axis at a time, and the first axis ends up with the level. */
#include "theory/target.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sums.h"

static constexpr int COORDINATES_MAX = 12;
static constexpr int SIDE_MAX = 96;
static constexpr int FIRST_SIDE = 14;
static constexpr int CIRCLES = 12;
static constexpr int CIRCLE_DIMENSION = 64;
static constexpr double GRID_POINTS = 6e5;

/* What is below these shares of the mean square is rounding: on one level, and in the sum of all the rest. */
static constexpr double LEVEL_NOISE = 1e-26;
static constexpr double REST_NOISE = 1e-13;

struct target {
    const struct formula *formula;
    double d;
    size_t count, used[COORDINATES_MAX];
    double *x;
};

static void set_energies(struct profile *profile, double mean_square) {
    profile->rest = mean_square - sum_values(profile->values, profile->count);
    for (size_t l = 0; l < profile->count; l++)
        if (profile->values[l] < LEVEL_NOISE * mean_square)
            profile->values[l] = 0;
    if (profile->rest > REST_NOISE * mean_square)
        return;
    profile->rest = 0;
    while (profile->count > 0 && profile->values[profile->count - 1] == 0)
        profile->count--;
}

static void on_meridian(void *context, const double *angles, size_t count, double *values) {
    const struct target *target = context;
    for (size_t i = 0; i < count; i++) {
        target->x[target->used[0]] = cos(angles[i]);
        values[i] = formula_evaluate(target->formula, &target->d, target->x);
    }
}

static bool expand_one(struct target *target, struct profile versions[VERSIONS]) {
    struct profile *best = &versions[BEST];
    *best = (struct profile){target->d, .count = gegenbauer_levels(target->d)};
    const double mean_square = gegenbauer_expand(target->d, on_meridian, target, best->count, best->values);
    for (size_t l = 0; l < best->count; l++)
        best->values[l] *= best->values[l];
    set_energies(best, mean_square);
    profile_extend(versions);
    return isfinite(mean_square);
}

struct axis {
    double d;
    size_t count;
    double nodes[SIDE_MAX], roots[SIDE_MAX];
};

/* The target times the square root of the weight, by rows. The caller frees it. */
static double *sample_grid(const struct target *target, const struct axis *axes, size_t points) {
    double *values = allocate_doubles(points, "the target's grid");
    double radii[COORDINATES_MAX + 1] = {1}, roots[COORDINATES_MAX + 1] = {1};
    size_t at[COORDINATES_MAX] = {0};
    for (size_t point = 0, changed = 0; point < points; point++) {
        for (size_t i = changed; i < target->count; i++) {
            const double t = axes[i].nodes[at[i]];
            target->x[target->used[i]] = radii[i] * t;
            radii[i + 1] = radii[i] * sqrt(fmax(0, 1 - t * t));
            roots[i + 1] = roots[i] * axes[i].roots[at[i]];
        }
        values[point] = roots[target->count] * formula_evaluate(target->formula, &target->d, target->x);
        for (changed = target->count - 1; ++at[changed] == axes[changed].count && changed > 0; changed--)
            at[changed] = 0;
    }
    return values;
}

/* Row l of `basis` gets the function of level l at the nodes, for inner level m. The rows before m are 0. */
static void set_basis(const struct axis *axis, size_t m, double *basis) {
    const size_t count = axis->count;
    memset(basis, 0, count * count * sizeof *basis);
    if (m >= count)
        return;
    double *row = basis + m * count;
    for (size_t q = 0; q < count; q++)
        row[q] = axis->roots[q] * pow(1 - axis->nodes[q] * axis->nodes[q], (double)m / 2);
    const double norm = sqrt(sum_squares(row, count));
    for (size_t q = 0; q < count; q++)
        row[q] /= norm;
    double step = 0;
    for (size_t degree = 1; m + degree < count; degree++, row += count) {
        const double next_step = gegenbauer_step(axis->d + 2 * (double)m, (double)degree);
        const double *before = degree > 1 ? row - count : row;
        for (size_t q = 0; q < count; q++)
            row[q + count] = (axis->nodes[q] * row[q] - step * before[q]) / next_step;
        step = next_step;
    }
}

/* The values are [outer][axis][inner levels][inner], and the axis's nodes become its levels. */
static void transform(const struct axis *axis, size_t inner_levels, size_t inner, size_t points, double *values) {
    const size_t count = axis->count, stride = inner_levels * inner;
    double *basis = allocate_doubles(count * count, "a basis"), line[SIDE_MAX];
    for (size_t m = 0; m < inner_levels; m++) {
        set_basis(axis, m, basis);
        for (size_t outer = 0; outer < points; outer += count * stride)
            for (double *first = values + outer + m * inner, *at = first; at < first + inner; at++) {
                for (size_t q = 0; q < count; q++)
                    line[q] = at[q * stride];
                for (size_t l = 0; l < count; l++)
                    at[l * stride] = l < m ? 0 : sum_products(basis + l * count, line, count);
            }
    }
    free(basis);
}

/* Returns the mean square. */
static double expand_grid(const struct target *target, size_t side, struct profile *profile) {
    struct axis axes[COORDINATES_MAX] = {0};
    size_t points = 1;
    for (size_t i = 0; i < target->count; i++) {
        axes[i].d = target->d - (double)i;
        axes[i].count = axes[i].d == 1 ? 2 : side;
        gegenbauer_rule(axes[i].d, axes[i].count, axes[i].nodes, axes[i].roots);
        points *= axes[i].count;
    }
    double *values = sample_grid(target, axes, points);
    const double mean_square = sum_squares(values, points);
    for (size_t i = target->count, inner = 1, inner_levels = 1; i-- > 0; inner_levels = axes[i].count) {
        transform(&axes[i], inner_levels, inner, points, values);
        inner *= inner_levels;
    }
    *profile = (struct profile){target->d, .count = side, .odd_share = 0.5};
    for (size_t l = 0; l < side; l++)
        profile->values[l] = sum_squares(values + l * (points / side), points / side);
    free(values);
    set_energies(profile, mean_square);
    return mean_square;
}

static bool agree(const struct profile versions[VERSIONS], double mean_square) {
    double distance = versions[BEST].rest + versions[CHECK].rest;
    for (size_t l = 0; l < SIDE_MAX; l++)
        distance += fabs(versions[BEST].values[l] - versions[CHECK].values[l]);
    return distance <= 10 * REST_NOISE * mean_square;
}

/* A random great circle, as two orthonormal vectors. In a high dimension it is one of a lower dimension, shrunk. */
static void draw_circle(const struct target *target, size_t index, double *u, double *v) {
    const size_t d = (size_t)fmin(target->d, CIRCLE_DIMENSION);
    random_normal((struct stream){.purpose = PURPOSE_RESAMPLE}, 2 * index, d, u);
    random_normal((struct stream){.purpose = PURPOSE_RESAMPLE}, 2 * index + 1, d, v);
    const double along = sum_products(u, v, d) / sum_squares(u, d);
    for (size_t k = 0; k < d; k++)
        v[k] -= along * u[k];
    const double shrink = (double)d / target->d;
    const double to_u = sqrt(shrink / sum_squares(u, d)), to_v = sqrt(shrink / sum_squares(v, d));
    for (size_t k = 0; k < d; k++) {
        u[k] *= to_u;
        v[k] *= to_v;
    }
}

/* A grid can miss a narrow feature, but a long line is likely to cross it. Along a great circle, a target of so many
 * levels has no higher frequency, and that bounds its differences. */
static bool has_no_more_than(const struct target *target, size_t levels) {
    constexpr int ORDER = 8;
    constexpr int POINTS = 1024;
    const double step = 2 * M_PI / POINTS, bound = 2 * pow(step * (double)levels, ORDER) + 1e-9;
    for (size_t circle = 0; circle < CIRCLES; circle++) {
        double u[CIRCLE_DIMENSION], v[CIRCLE_DIMENSION], values[POINTS + ORDER], largest = 0;
        draw_circle(target, circle, u, v);
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            for (size_t k = 0; k < target->count; k++)
                target->x[target->used[k]] = u[k] * cos(step * (double)i) + v[k] * sin(step * (double)i);
            values[i] = formula_evaluate(target->formula, &target->d, target->x);
            largest = fmax(largest, fabs(values[i]));
        }
        for (size_t order = 1; order <= ORDER; order++)
            for (size_t i = 0; i + order < COUNT_OF(values); i++)
                values[i] = values[i + 1] - values[i];
        for (size_t i = 0; i < POINTS; i++)
            if (!(fabs(values[i]) <= bound * largest))
                return false;
    }
    return true;
}

/* Higher levels fold into a grid's last ones, so of a rough target those only count as part of the rest. */
static bool keep_low_levels(struct profile versions[VERSIONS], size_t side) {
    bool seen = false;
    for (struct profile *profile = versions; profile < versions + VERSIONS; profile++) {
        for (size_t l = side / 2; l < side; l++) {
            profile->rest += profile->values[l];
            profile->values[l] = 0;
        }
        profile->count = side / 2;
        seen = seen || profile->rest > 0;
    }
    versions[CHECK].exponent = INFINITY;
    return seen;
}

/* On finer and finer grids, until two agree or the points run out. */
static bool expand_many(const struct target *target, struct profile versions[VERSIONS]) {
    const size_t finest = smaller(SIDE_MAX, (size_t)pow(GRID_POINTS, 1 / (double)target->count));
    for (size_t side = smaller(target->count > 2 ? 6 : FIRST_SIDE, finest);; side = smaller(2 * side + 1, finest)) {
        expand_grid(target, side - larger(1, side / 4), &versions[CHECK]);
        const double mean_square = expand_grid(target, side, &versions[BEST]);
        if (agree(versions, mean_square) && has_no_more_than(target, side)) {
            versions[CHECK] = versions[BEST];
            return true;
        }
        if (side == finest || !isfinite(mean_square))
            return isfinite(mean_square) && side >= FIRST_SIDE && keep_low_levels(versions, side);
    }
}

bool target_profile(const struct formula *formula, double d, struct profile versions[VERSIONS]) {
    struct target target = {formula, .d = d};
    target.count = formula_coordinates(formula, target.used, COORDINATES_MAX);
    if (target.count == 0) {
        const double energy = pow(formula_evaluate(formula, &d, nullptr), 2);
        versions[BEST] = versions[CHECK] = (struct profile){d, .count = energy > 0, .values = {energy}};
        return isfinite(energy);
    }
    target.x = allocate(formula_last_coordinate(formula), sizeof *target.x);
    const bool ok = target.count <= COORDINATES_MAX &&
                    (target.count == 1 ? expand_one(&target, versions) : expand_many(&target, versions));
    free(target.x);
    return ok;
}
