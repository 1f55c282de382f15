/* One factor for each ridge serves every smaller n, as in dense.c. */
#include <stdlib.h>
#include <string.h>

#include "base/sums.h"
#include "solve/evidence.h"
#include "solve/extended/sides.h"

struct dual {
    const struct engine *engine;
    const struct map *map;
    struct block points; /* embedded */
    double *lengths, *test_scales;
    struct slabs held, factor;
    struct block labels, forward;
    struct answer answers[WAITING_ANSWERS];
    size_t waiting;
};

static struct block residuals_of(const struct dual *dual, const struct answer *answer, struct block alpha) {
    const struct map *map = dual->map;
    const struct sample *train = map->system->train;
    const size_t n = alpha.columns, count = audited_count(n), d = train->d;
    const struct block residuals = block_new(map->size, alpha.rows, count), anchors = block_rows(dual->points, 0, n);
    double *x = allocate_doubles(count * d, "points");
    for (size_t i = 0; i < count; i++) {
        const size_t row = audited_row(n, i);
        memcpy(x + i * d, train->x + row * d, d * sizeof *x);
        map->arithmetic->add(block_copy(block_columns(residuals, i, 1), block_columns(dual->labels, row, 1)),
                             -answer->solution.fit->ridge, block_columns(alpha, row, 1));
    }
    const struct block rows = map_rows(map, map->by_features ? nullptr : &anchors, x, count);
    map->arithmetic->multiply(residuals, -1, answer->weights, block_flipped(rows));
    free(rows.values);
    free(x);
    return residuals;
}

/* The misfit is ridge alpha, which replaces alpha. */
static void set_train_mse(const struct map *map, struct block alpha, struct solution *solution) {
    const struct block ridge = map_constant(map, alpha.rows, solution->fit->ridge);
    double *misfit = allocate_doubles(alpha.columns, "weights");
    map->arithmetic->scale(alpha, ridge);
    for (size_t c = 0; c < map->system->width; c++) {
        map->arithmetic->narrow(misfit, 1, block_rows(alpha, c, 1), 0);
        solution->columns[c].train_mse = mean_square(misfit, alpha.columns);
    }
    free(misfit);
    free(ridge.values);
}

static void solve_fit(struct dual *dual, const struct fit *fit) {
    const struct map *map = dual->map;
    const struct block alpha = block_copy(block_new(map->size, dual->forward.rows, fit->n), dual->forward);
    slabs_back(&dual->factor, alpha);
    struct answer answer = answer_start(map->system, fit, map_weights(map, alpha, dual->points));
    const struct equations equations = {dual->lengths, block_columns(dual->labels, 0, fit->n), alpha,
                                        residuals_of(dual, &answer, alpha)};
    answer.solution.test_scales = dual->test_scales;
    if (answer_audit(dual->engine, equations, &answer.solution)) {
        set_train_mse(map, alpha, &answer.solution);
        dual->answers[dual->waiting++] = answer;
    } else {
        answer_clear(&answer);
    }
    free(equations.residuals.values);
    free(alpha.values);
}

static void add_gains(void *context, struct block rows, size_t first) {
    const struct dual *dual = context;
    const struct map *map = dual->map;
    const struct block back = block_new(map->size, rows.rows, rows.columns),
                       squares = block_new(map->size, rows.rows, 1);
    slabs_forward(&dual->factor, rows);
    for (const struct answer *answer = dual->answers; answer < dual->answers + dual->waiting; answer++) {
        const struct block weights = block_copy(block_columns(back, 0, answer->solution.fit->n), rows);
        slabs_back(&dual->factor, weights);
        map->arithmetic->add_squares(block_zero(squares), weights, map->system->noise_scales);
        map->arithmetic->narrow(answer->solution.noise_gain + first, rows.rows, squares, 0);
    }
    free(squares.values);
    free(back.values);
}

static void deliver(struct dual *dual) {
    const struct fit *last = dual->answers[dual->waiting - 1].solution.fit;
    const struct block anchors = block_rows(dual->points, 0, last->n);
    if (dual->map->system->exact) {
        answer_each_test(dual->engine, &anchors, add_gains, dual);
        double *added = slabs_inverse_squares(&dual->factor, last->n, last->ridge);
        for (struct answer *answer = dual->answers; answer < dual->answers + dual->waiting; answer++)
            answer->solution.train_gain = mean(added, answer->solution.fit->n);
        free(added);
    }
    answer_deliver(dual->engine, &anchors, dual->answers, dual->waiting);
    dual->waiting = 0;
}

static void solve_ridge(struct dual *dual, const struct fit *fits, size_t count) {
    const struct map *map = dual->map;
    const size_t n = fits[count - 1].n;
    double *diagonal = allocate_doubles(n * (1 + PROBES), "labels"), *probes = diagonal + n;
    for (size_t i = 0; i < n; i++)
        diagonal[i] = fits->ridge;
    const struct origin origin = {dual->held.own ? &dual->held : nullptr, dual->points, diagonal};
    const size_t factored = slabs_factor(&dual->factor, origin, n);
    while (count > 0 && fits[count - 1].n > factored)
        count--;
    evidence_probes(n, dual->lengths, fits->ridge, probes);
    map->arithmetic->widen(block_part(dual->labels, map->system->width, 0, PROBES, n), flipped(probes, n));
    slabs_forward(&dual->factor,
                  block_copy(block_columns(dual->forward, 0, count ? fits[count - 1].n : 0), dual->labels));
    for (size_t i = 0; i < count; i++) {
        solve_fit(dual, &fits[i]);
        if (dual->waiting == WAITING_ANSWERS || (dual->waiting > 0 && i + 1 == count))
            deliver(dual);
    }
    free(diagonal);
}

size_t dual_run(const struct system *system, size_t first) {
    size_t count = ridge_run(system, first);
    while (count > 0 && is_primal(system, &system->fits[first + count - 1]))
        count--;
    return count;
}

void dual_solve(const struct engine *engine) {
    const struct map *map = &engine->map;
    const struct system *system = map->system;
    const size_t m = system->test->count, width = answer_width(system);
    size_t n = 0, ridges = 0;
    for (size_t first = 0; first < system->fit_count; first += ridge_run(system, first))
        if (dual_run(system, first) > 0) {
            n = larger(n, system->fits[first + dual_run(system, first) - 1].n);
            ridges++;
        }
    if (n == 0)
        return;
    struct dual dual = {engine,
                        map,
                        map_embed(map, system->train->x, n),
                        .test_scales = allocate_doubles(m, "test points"),
                        .factor = slabs_start(map, engine->group, n),
                        .labels = block_new(map->size, width, n),
                        .forward = block_new(map->size, width, n)};
    dual.lengths = map_lengths(map, dual.points);
    dual.test_scales[0] = largest_size(dual.lengths, n);
    for (size_t i = 1; i < m; i++)
        dual.test_scales[i] = dual.test_scales[0];
    map->arithmetic->widen(block_rows(dual.labels, 0, system->width), flipped(system->labels, system->train->count));
    if (map->by_features && ridges > 1) {
        dual.held = slabs_start(map, engine->group, n);
        slabs_add_square(&dual.held, dual.points);
    }
    for (size_t first = 0; first < system->fit_count; first += ridge_run(system, first))
        if (dual_run(system, first) > 0)
            solve_ridge(&dual, system->fits + first, dual_run(system, first));
    free(dual.forward.values);
    free(dual.labels.values);
    slabs_clear(&dual.factor);
    slabs_clear(&dual.held);
    free(dual.test_scales);
    free(dual.lengths);
    free(dual.points.values);
}
