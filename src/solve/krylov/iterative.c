/* The iterative solver: conjugate gradients for each fit, in memory that is linear in n.
 *
 * The clean labels are fitted far more closely than noise, and so would take many more iterations from 0. They start
 * from the weights for a smaller n instead, which are found for the purpose if the job has none near. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sums.h"
#include "solve/krylov/checkpoint.h"
#include "solve/krylov/forecast.h"
#include "solve/krylov/integrate.h"
#include "solve/krylov/neighbours.h"

/* The gauge needs so many columns of noise, wanted or not. */
static constexpr int NOISE_COLUMNS_MIN = 2;

/* A start comes from an n that is at most so many times smaller, unless that would be a tiny one. */
static constexpr int LADDER_RATIO = 4;
static constexpr int LADDER_N_MIN = 500;

static size_t width_of(const struct system *system) { return 1 + larger(system->draws, NOISE_COLUMNS_MIN); }

/* The columns go in blocks that are as even as can be. */
static size_t block_width(size_t left) { return left / ((left + CG_WIDTH_MAX - 1) / CG_WIDTH_MAX); }

struct method_of_fit {
    struct design design;
    bool quick;
    double exact_store_bytes, quick_store_bytes; /* only the product that iterates has its store */
    double iteration_seconds, solves;
    struct cost cost;
};

static struct method_of_fit work_out(const struct system *system, const struct fit *fit, size_t width, double dimension,
                                     int ranks) {
    const double n = (double)fit->n, m = (double)system->test->count;
    const double columns = (double)width + (system->exact ? integrate_columns(system, fit) : 0);
    const size_t block = system->exact ? CG_WIDTH_MAX : block_width(width);
    const struct product_cost plain = product_cost(system, fit->n, block, false, ranks, 0);
    const double vectors =
        scene_bytes(system) + sizeof(double) * (n * (double)block * (10.0 / ranks + 1) + 3 * m * (double)width);
    struct system rest = *system; /* the preconditioner's sizes follow the memory that is left */
    rest.bytes -= vectors + plain.bytes + preconditioner_cost(system, fit->n, block, (struct design){0}, ranks).bytes;
    struct method_of_fit method = {forecast_design(&rest, fit, dimension, ranks),
                                   .solves = fmax(1, columns / (double)block)};
    const struct part_cost setup = preconditioner_cost(system, fit->n, block, method.design, ranks);
    const double iterations = forecast_iterations(system, fit, method.design, block) * (system->exact ? 1.4 : 1);
    const double bytes = vectors + setup.bytes, spare = system->bytes - bytes - plain.bytes,
                 products = method.solves * iterations;
    const struct product_cost exact = product_cost(system, fit->n, block, false, ranks, spare),
                              quick = product_cost(system, fit->n, block, true, ranks, spare);
    const double in_double = exact.first + (products + method.solves) * exact.later;
    const double in_single = quick.first + (products - 1) * quick.later + (method.solves + 0.4) * plain.first;
    method.quick = scene_has_single(system->kernel) && in_single < in_double;
    const struct product_cost product = method.quick ? quick : exact;
    const double beside =
        setup.apply + n / ranks * (double)block * (25 * (double)block / gram_flop_rate() + 1e-8) + 5e-5;
    const double value =
        gram_expands_linearly(system->kernel, system->train->d) ? 0 : gram_seconds(system->kernel, system->train->d);
    const double predictions = n * (m + 2 * GLANCE_POINTS) / ranks * (value + 5 * (double)width / gram_flop_rate());
    method.exact_store_bytes = exact.store_bytes;
    method.quick_store_bytes = quick.store_bytes;
    method.iteration_seconds = product.later + beside;
    method.cost =
        (struct cost){setup.build + (method.quick ? in_single : in_double) + products * beside + predictions + 3e-4,
                      bytes + product.bytes, fit->n < INT_MAX / CG_WIDTH_MAX, .solver = SOLVER_ITERATIVE};
    return method;
}

struct iterative {
    const struct system *system;
    struct scene *scene;
    struct receiver receiver;
    bool has_signal;
    double *guess; /* the clean labels' weights, whole, for the first `guessed` points */
    size_t guessed;
};

/* Solves for `count` columns from `first` on. */
static enum record_status solve_block(struct iterative *iterative, struct equations *equations, size_t first,
                                      size_t count, struct solution *solution, double *predictions,
                                      double *weight_sizes) {
    const struct system *system = iterative->system;
    const struct rows rows = equations->rows;
    const size_t m = system->test->count, stride = gram_padded(m);
    const struct piece pieces[] = {
        {&solution->iterations, sizeof(double)},
        {weight_sizes + first, count * sizeof(double)},
        {predictions + first * stride, count * stride * sizeof(double)},
        {solution->columns + first, count * sizeof *solution->columns},
        {iterative->guess, first == 0 ? rows.n * sizeof(double) : 0},
    };
    if (checkpoint_recall(equations->checkpoint, pieces, COUNT_OF(pieces))) {
        for (size_t c = first; c < first + count; c++)
            solution->columns[c].prediction = predictions + c * stride;
        iterative->guessed = rows.n;
        return RECORD_OK;
    }
    double *labels = rows_new(rows, count, system->labels + first * system->train->count, system->train->count);
    struct cg cg = cg_start(equations, labels, count, system->targets + first);
    cg.gauge.noise_gain = first > 0 ? sqrt(mean_square(solution->columns[1].prediction, m)) : 0;
    cg.guessed = first == 0 && iterative->has_signal ? iterative->guessed : 0;
    for (size_t i = rows.first; i < smaller(cg.guessed, rows.first + rows.count); i++)
        cg.weights[i - rows.first] = iterative->guess[i];
    const enum record_status status = cg_solve(equations, &cg);
    solution->iterations = fmax(solution->iterations, (double)cg.iterations);
    if (status == RECORD_OK) {
        rows_sizes(rows, cg.weights, count, nullptr, weight_sizes + first);
        memcpy(predictions + first * stride, cg.predictions, count * stride * sizeof *predictions);
        gauge_describe(&cg.gauge, equations->ridge, weight_sizes + first, predictions + first * stride, m,
                       solution->columns + first);
        if (first == 0)
            rows_gather(rows, 1, cg.weights, iterative->guess);
        iterative->guessed = rows.n;
        checkpoint_note(equations->checkpoint, pieces, COUNT_OF(pieces));
    }
    cg_clear(&cg);
    free(labels);
    return status;
}

/* Only a fit that is `wanted` goes to the receiver, and only if it is solved. */
static struct solution solve_fit(struct iterative *iterative, const struct fit *fit, bool wanted) {
    const struct scene *scene = iterative->scene;
    struct system system = *iterative->system;
    system.exact = system.exact && wanted;
    const size_t width = wanted ? width_of(&system) : 1 + NOISE_COLUMNS_MIN, m = system.test->count;
    const struct method_of_fit method =
        work_out(&system, fit, width, neighbours_dimension(scene, fit->n), scene->group->size);
    const struct rows rows = rows_of(scene->group, fit->n);
    struct preconditioner *preconditioner = preconditioner_new(scene, rows, fit->ridge, method.design);
    struct equations equations = {scene,
                                  rows,
                                  fit->ridge,
                                  scene_rounding(scene, fit->n),
                                  preconditioner,
                                  product_start(scene, rows, false, method.quick ? 0 : method.exact_store_bytes),
                                  product_start(scene, rows, true, method.quick ? method.quick_store_bytes : 0),
                                  .uses_quick = method.quick,
                                  .exact_store_bytes = method.exact_store_bytes,
                                  .patience = fit->rival / method.solves / method.iteration_seconds,
                                  .watcher = iterative->receiver.watcher};
    equations.checkpoint = checkpoint_new(&equations, width, system.exact);
    double *predictions = allocate_doubles(gram_padded(m) * width, "predictions"),
           *sizes = allocate(width, sizeof *sizes);
    struct solution solution = {fit,
                                SOLVER_ITERATIVE,
                                .status = preconditioner ? RECORD_OK : RECORD_UNRESOLVED,
                                .width = width,
                                .columns = allocate(width, sizeof *solution.columns),
                                .noise_gain = allocate(system.exact ? m : 0, sizeof(double))};
    for (size_t first = 0; solution.status == RECORD_OK && first < width; first += block_width(width - first))
        solution.status =
            solve_block(iterative, &equations, first, block_width(width - first), &solution, predictions, sizes);
    if (solution.status == RECORD_OK && system.exact)
        solution.status =
            integrate_noise(&equations, sqrt(mean_square(sizes + 1, smaller(width - 1, PROBES))), &solution);
    solution.precision = equations.used_quick ? PRECISION_MIXED : PRECISION_DOUBLE;
    checkpoint_free(equations.checkpoint, !wanted && solution.status == RECORD_OK);
    product_clear(&equations.quick);
    product_clear(&equations.exact);
    preconditioner_free(preconditioner);
    if (wanted && solution.status == RECORD_OK && scene->group->rank == 0)
        iterative->receiver.take(iterative->receiver.context, &solution, 1);
    free(solution.noise_gain);
    free(solution.columns);
    free(sizes);
    free(predictions);
    return (struct solution){fit, SOLVER_ITERATIVE, solution.precision, solution.iterations, .status = solution.status};
}

/* The next n on the way from `from` to `to`. */
static size_t next_rung(size_t from, size_t to) {
    while (to / LADDER_RATIO > 2 * from && to / LADDER_RATIO >= LADDER_N_MIN)
        to /= LADDER_RATIO;
    return to;
}

static void solve_ridge(struct iterative *iterative, const struct fit *fits, size_t count) {
    iterative->guessed = 0;
    for (const struct fit *fit = fits; fit < fits + count; fit++) {
        struct fit rung = *fit;
        for (rung.n = next_rung(iterative->guessed, fit->n); iterative->has_signal && rung.n < fit->n;
             rung.n = next_rung(rung.n, fit->n)) {
            rung.rival = fit->rival * pow((double)rung.n / (double)fit->n, 2);
            if (solve_fit(iterative, &rung, false).status != RECORD_OK)
                break;
        }
        const struct solution outcome = solve_fit(iterative, fit, true);
        if (outcome.status != RECORD_OK && iterative->scene->group->rank == 0)
            iterative->receiver.take(iterative->receiver.context, &outcome, 1);
    }
}

static void iterative_solve(const struct system *system, const struct group *group, struct receiver receiver) {
    const size_t n = system->train->count;
    struct iterative iterative = {
        system, scene_new(system, group), receiver, largest_size(system->labels, n) > 0, allocate_doubles(n, "weights"),
        0};
    for (size_t first = 0; first < system->fit_count; first += ridge_run(system, first))
        solve_ridge(&iterative, system->fits + first, ridge_run(system, first));
    free(iterative.guess);
    scene_free(iterative.scene);
}

static struct cost iterative_cost(const struct system *system, int ranks) {
    struct cost total = {.addressable = true, .solver = SOLVER_ITERATIVE};
    for (const struct fit *fit = system->fits; fit < system->fits + system->fit_count; fit++) {
        const struct cost cost = work_out(system, fit, width_of(system), system->dimension, ranks).cost;
        total.seconds += cost.seconds;
        total.bytes = fmax(total.bytes, cost.bytes);
        total.addressable = total.addressable && cost.addressable;
    }
    return total;
}

const struct solver solver_iterative = {.code = SOLVER_ITERATIVE, .cost = iterative_cost, .solve = iterative_solve};
