/* The points pass in panels, so memory does not grow with n, and the sums for one n are the start of the next. Forming
 * F'F squares the condition of F; where that matters the audit sees it, and a higher precision follows. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sums.h"
#include "solve/evidence.h"
#include "solve/extended/sides.h"

/* An error E in A changes a gain by up to 3 u'Eu, for u = inv(A) times the point's row. This is six such deviations. */
static constexpr double GAIN_ERRORS = 18.0;

struct primal {
    const struct engine *engine;
    const struct map *map;
    const struct block *anchors;
    size_t order, summed;
    struct slabs held, factor;
    struct block labels; /* F' labels and then the probes, as rows */
    double *lengths;
    /* For the fit in hand: */
    double *diagonal, *row_sizes;
    size_t dead;
    struct answer answer;
};

struct panel {
    struct block rows, labels;
};

/* A row that stands for several counts as often. */
static struct panel panel_at(const struct primal *primal, size_t first, size_t end) {
    const struct map *map = primal->map;
    const struct system *system = map->system;
    const size_t count =
        smaller(map_panel(fmax((double)primal->order, map->by_features ? system->features.count : 0)), end - first);
    const struct panel panel = {map_rows(map, primal->anchors, system->train->x + first * system->train->d, count),
                                map_zeros(map, count, answer_width(system))};
    map->arithmetic->widen(block_columns(panel.labels, 0, system->width),
                           plain(system->labels + first, system->train->count));
    if (system->noise_scales) {
        double *weights = allocate_doubles(count, "weights");
        for (size_t i = 0; i < count; i++)
            weights[i] = 1 / system->noise_scales[first + i];
        const struct block factors = map_block(map, count, 1, plain(weights, count));
        map->arithmetic->scale(panel.rows, factors);
        map->arithmetic->scale(panel.labels, factors);
        free(factors.values);
        free(weights);
    }
    return panel;
}

static void panel_clear(struct panel panel) {
    free(panel.rows.values);
    free(panel.labels.values);
}

static void sum_up_to(struct primal *primal, size_t n) {
    const struct map *map = primal->map;
    const size_t width = map->system->width;
    while (primal->summed < n) {
        const struct panel panel = panel_at(primal, primal->summed, n);
        slabs_add_square(&primal->held, block_flipped(panel.rows));
        map->arithmetic->multiply(block_rows(primal->labels, 0, width), 1,
                                  block_flipped(block_columns(panel.labels, 0, width)), panel.rows);
        primal->summed += panel.rows.rows;
        panel_clear(panel);
    }
    free(primal->lengths);
    primal->lengths = slabs_lengths(&primal->held, primal->order);
}

/* Without a ridge, a feature that is 0 at every point gets no weight, and a pivot of 1 to stand in for it. A length
 * might have underflowed, but not the product with noise as well. */
static void set_diagonal(struct primal *primal, double ridge) {
    const struct map *map = primal->map;
    const bool may_drop = ridge == 0 && has_own_features(map->system);
    map->arithmetic->narrow(primal->diagonal, 1, block_rows(primal->labels, 1, 1), 0);
    primal->dead = 0;
    for (size_t j = 0; j < primal->order; j++) {
        const bool dead = may_drop && primal->lengths[j] == 0 && primal->diagonal[j] == 0;
        primal->dead += dead;
        primal->diagonal[j] = dead ? 1 : ridge;
        primal->row_sizes[j] = hypot(primal->lengths[j], sqrt(ridge));
    }
}

/* Passes over the points for the misfit. Sets train_mse, and returns the residuals of the audited equations. */
static struct block measure_misfit(struct primal *primal) {
    const struct map *map = primal->map;
    const struct arithmetic *arithmetic = map->arithmetic;
    const struct block weights = primal->answer.weights;
    struct solution *solution = &primal->answer.solution;
    const size_t n = solution->fit->n, count = audited_count(primal->order), width = map->system->width;
    const struct block residuals = map_zeros(map, weights.rows, count), squares = map_zeros(map, width, 1);
    for (size_t i = 0; i < count; i++) {
        const size_t j = audited_row(primal->order, i);
        block_copy(block_part(residuals, width, i, PROBES, 1), block_part(primal->labels, width, j, PROBES, 1));
        arithmetic->add(block_columns(residuals, i, 1), -solution->fit->ridge, block_columns(weights, j, 1));
    }
    for (size_t first = 0; first < n;) {
        const struct panel panel = panel_at(primal, first, n);
        const struct block audited = block_new(map->size, panel.rows.rows, count), misfit = block_flipped(panel.labels);
        arithmetic->multiply(panel.labels, -1, panel.rows, block_flipped(weights));
        for (size_t i = 0; i < count; i++)
            block_copy(block_columns(audited, i, 1), block_columns(panel.rows, audited_row(primal->order, i), 1));
        arithmetic->multiply(residuals, 1, misfit, audited);
        arithmetic->add_squares(squares, block_rows(misfit, 0, width), nullptr);
        first += audited.rows;
        free(audited.values);
        panel_clear(panel);
    }
    for (size_t c = 0; c < width; c++) {
        arithmetic->narrow(&solution->columns[c].train_mse, 1, block_rows(squares, c, 1), 0);
        solution->columns[c].train_mse /= (double)n;
    }
    free(squares.values);
    return residuals;
}

/* For a point's row f, the gain |F inv(A) f|^2 is f' inv(A) f - ridge |inv(A) f|^2. */
static void add_gains(void *context, struct block rows, size_t first) {
    struct primal *primal = context;
    const struct map *map = primal->map;
    const struct arithmetic *arithmetic = map->arithmetic;
    struct solution *solution = &primal->answer.solution;
    const struct block sums = map_zeros(map, rows.rows, 3), gains = block_columns(sums, 0, 1),
                       squares = block_columns(sums, 1, 1), errors = block_columns(sums, 2, 1);
    for (size_t j = 0; j < primal->order; j++)
        if (primal->diagonal[j] != solution->fit->ridge)
            block_zero(block_columns(rows, j, 1));
    slabs_forward(&primal->factor, rows);
    arithmetic->add_squares(gains, rows, nullptr);
    slabs_back(&primal->factor, rows);
    arithmetic->add_squares(squares, rows, nullptr);
    arithmetic->add_squares(errors, rows, primal->row_sizes);
    arithmetic->add(gains, -solution->fit->ridge, squares);
    double *out = solution->noise_gain + first;
    arithmetic->narrow(out, rows.rows, errors, BITS_DOUBLE - map->system->bits);
    solution->gain_error += sum_values(out, rows.rows);
    arithmetic->narrow(out, rows.rows, gains, 0);
    free(sums.values);
}

static void integrate_noise(struct primal *primal) {
    struct solution *solution = &primal->answer.solution;
    const struct fit *fit = solution->fit;
    answer_each_test(primal->engine, primal->anchors, add_gains, primal);
    group_sum(primal->engine->group, &solution->gain_error, 1);
    solution->gain_error *= GAIN_ERRORS * map_rounding(primal->map) / (double)primal->map->system->test->count;
    double *added = slabs_inverse_squares(&primal->factor, primal->order, fit->ridge);
    solution->train_gain =
        ((double)(fit->n - primal->order + primal->dead) + sum_values(added, primal->order)) / (double)fit->n;
    free(added);
}

static void solve_fit(struct primal *primal, const struct fit *fit) {
    const struct map *map = primal->map;
    const struct system *system = map->system;
    const size_t order = primal->order;
    set_diagonal(primal, fit->ridge);
    if (slabs_factor(&primal->factor, (struct origin){&primal->held, .diagonal = primal->diagonal}, order) < order)
        return;
    double *probes = allocate_doubles(order * PROBES, "labels");
    evidence_probes(order, primal->lengths, fit->ridge, probes);
    map->arithmetic->widen(block_rows(primal->labels, system->width, PROBES), flipped(probes, order));
    free(probes);
    const struct block weights = block_copy(block_new(map->size, primal->labels.rows, order), primal->labels);
    slabs_forward(&primal->factor, weights);
    slabs_back(&primal->factor, weights);
    primal->answer = answer_start(system, fit, weights);
    primal->answer.solution.singular = fit->ridge == 0 && (system->kernel || primal->anchors || primal->dead > 0);
    const struct equations equations = {primal->lengths, primal->labels, weights, measure_misfit(primal)};
    const bool sound = answer_audit(primal->engine, equations, &primal->answer.solution);
    free(equations.residuals.values);
    if (!sound) {
        answer_clear(&primal->answer);
        return;
    }
    if (system->exact)
        integrate_noise(primal);
    if (primal->anchors) {
        primal->answer.weights = map_weights(map, weights, *primal->anchors);
        free(weights.values);
    }
    answer_deliver(primal->engine, primal->anchors, &primal->answer, 1);
}

static struct primal primal_start(const struct engine *engine, const struct block *anchors) {
    const struct map *map = &engine->map;
    const size_t order = anchors ? anchors->rows : (size_t)map->system->features.count;
    return (struct primal){
        .engine = engine,
        .map = map,
        .anchors = anchors,
        .order = order,
        .held = slabs_start(map, engine->group, order),
        .factor = slabs_start(map, engine->group, order),
        .labels = map_zeros(map, answer_width(map->system), order),
        .diagonal = allocate_doubles(order, "a diagonal"),
        .row_sizes = allocate_doubles(order, "a diagonal"),
    };
}

static void primal_clear(struct primal *primal) {
    slabs_clear(&primal->held);
    slabs_clear(&primal->factor);
    free(primal->labels.values);
    free(primal->lengths);
    free(primal->diagonal);
    free(primal->row_sizes);
}

const struct fit *primal_largest(const struct system *system) {
    const struct fit *largest = nullptr;
    for (const struct fit *fit = system->fits; fit < system->fits + system->fit_count; fit++)
        largest = is_primal(system, fit) && (!largest || fit->n > largest->n) ? fit : largest;
    return largest;
}

static int compare_sizes(const void *a, const void *b) {
    const struct fit *first = *(const struct fit *const *)a, *second = *(const struct fit *const *)b;
    return first->n != second->n ? COMPARE(first->n, second->n) : COMPARE(first, second);
}

void primal_solve(const struct engine *engine) {
    const struct system *system = engine->map.system;
    const struct fit **fits = allocate(system->fit_count, sizeof(const struct fit *));
    size_t count = 0;
    for (const struct fit *fit = system->fits; fit < system->fits + system->fit_count; fit++)
        if (is_primal(system, fit))
            fits[count++] = fit;
    qsort(fits, count, sizeof(const struct fit *), compare_sizes);
    struct primal primal = primal_start(engine, nullptr);
    for (size_t i = 0; i < count; i++) {
        sum_up_to(&primal, fits[i]->n);
        solve_fit(&primal, fits[i]);
    }
    primal_clear(&primal);
    free(fits);
}

void primal_solve_on(const struct engine *engine, const struct fit *fit, const size_t *points, size_t count) {
    const struct sample *train = engine->map.system->train;
    double *x = allocate_doubles(count * train->d, "points");
    for (size_t i = 0; i < count; i++)
        memcpy(x + i * train->d, train->x + points[i] * train->d, train->d * sizeof *x);
    const struct block anchors = map_embed(&engine->map, x, count);
    struct primal primal = primal_start(engine, &anchors);
    sum_up_to(&primal, fit->n);
    solve_fit(&primal, fit);
    primal_clear(&primal);
    free(anchors.values);
    free(x);
}
