/* The dense solver: one Cholesky factorisation for each ridge. The factor of a leading block is the leading block of
 * the factor, so it serves every smaller n, also when it breaks down further on. The audit is always in double
 * precision. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "solve/audit.h"
#include "solve/exact_noise.h"
#include "solve/matrix.h"
#include "solve/solver.h"

/* Solved fits wait for one pass over the test points until they hold so many values, or until the end of a ridge whose
 * n makes that pass cheap beside the factorisation. */
static constexpr double WAITING_VALUES = 4e6;
static constexpr int PREDICT_AT_ONCE_N = 2000;

/* A share of the Gram matrix up to this many values is kept for the next ridge. A larger one is built again. */
static constexpr double KEPT_VALUES = 3e7;

/* Single precision is for large systems with too many columns to iterate on, and only where it is likely to do: at a
 * usual tolerance, and with a ridge or a rough kernel in enough dimensions. */
static constexpr int ROUNDED_N_MIN = 3000;
static constexpr int ROUNDED_WIDTH_MIN = 48;
static constexpr int ROUNDED_DIMENSION_MIN = 4;
static constexpr double ROUNDED_TOLERANCE_MIN = 3e-4;
static constexpr double ROUNDED_RIDGE_MIN = 0.03;
static constexpr double ROUNDED_TIME = 0.53;

struct dense {
    const struct system *system;
    const struct group *group;
    struct receiver receiver;
    struct cloud *train, *test;
    struct gram *gram;
    struct audit *audit;
    struct matrix *kept, *factor, *forward, *back;
    size_t waiting;
    double waiting_values;
    struct solution *solutions;
    struct expansion *expansions; /* one of no points for each failed solution */
};

bool dense_rounds(const struct system *system) {
    const struct kernel *kernel = system->kernel;
    if (!system->may_round || system->exact || system->train->count < ROUNDED_N_MIN ||
        system->width < ROUNDED_WIDTH_MIN || system->tolerance < ROUNDED_TOLERANCE_MIN || !kernel->type->texture ||
        kernel->type->geometry == GEOMETRY_DOT)
        return false;
    return system->fits->ridge >= ROUNDED_RIDGE_MIN ||
           (kernel->type->texture(kernel).cusp <= 1 && system->dimension >= ROUNDED_DIMENSION_MIN);
}

/* Of a term in a prediction's sum, which is rounded within a tile and from tile to tile. */
static double single_rounding(const struct system *system, const struct gram *gram) {
    const double depth = (double)gram->tile_columns;
    return FLT_EPSILON / 2 *
           sqrt(pow(kernel_stages(system->kernel), 2) + (depth + (double)system->train->count / depth) / 12);
}

static bool keeps_gram(const struct system *system, int ranks) {
    const size_t n = system->train->count;
    return ridge_run(system, 0) < system->fit_count &&
           matrix_share(n, n, matrix_block(n, ranks, sizeof(double)), ranks) <=
               fmin(KEPT_VALUES, system->bytes / 4 / sizeof(double));
}

static double values_of_fit(const struct system *system, size_t n) {
    return (double)(n + system->test->count) * (double)(system->width + PROBES + 1);
}

/* With many columns, enough for smaller n that double to wait for the largest. */
static double waiting_limit(const struct system *system) {
    const double n = (double)system->train->count;
    return fmax(WAITING_VALUES, fmin(3 * values_of_fit(system, system->train->count), n * n / 4));
}

static void deliver(struct dense *dense) {
    const struct group *group = dense->group;
    if (dense->waiting == 0)
        return;
    gram_expand(dense->gram, cloud_span(dense->test), cloud_span(dense->train), dense->expansions, dense->waiting,
                (size_t)group->rank, (size_t)group->size);
    for (size_t s = 0; s < dense->waiting; s++)
        group_sum(group, dense->expansions[s].sums, gram_padded(dense->test->count) * dense->expansions[s].width);
    if (group->rank == 0)
        dense->receiver.take(dense->receiver.context, dense->solutions, dense->waiting);
    for (size_t s = 0; s < dense->waiting; s++) {
        free((void *)dense->expansions[s].weights);
        free(dense->expansions[s].sums);
        free(dense->solutions[s].columns);
        free(dense->solutions[s].noise_gain);
    }
    dense->waiting = 0;
    dense->waiting_values = 0;
}

/* Queues the fit's solution, which lacks its predictions until it is delivered. */
static void solve_fit(struct dense *dense, const struct fit *fit, size_t factored) {
    const struct system *system = dense->system;
    struct solution *solution = &dense->solutions[dense->waiting];
    struct expansion *expansion = &dense->expansions[dense->waiting++];
    const size_t stride = gram_padded(dense->test->count), width = dense->audit->width;
    *solution =
        (struct solution){.fit = fit,
                          .solver = SOLVER_DENSE,
                          .precision = dense->factor->size == sizeof(float) ? PRECISION_MIXED : PRECISION_DOUBLE,
                          .iterations = NAN,
                          .status = RECORD_UNRESOLVED};
    *expansion = (struct expansion){.sums = allocate_whole(stride * width, sizeof(double), "predictions")};
    dense->waiting_values += values_of_fit(system, fit->n);
    if (fit->n > factored)
        return;

    double *alpha = allocate_whole(fit->n * width, sizeof *alpha, "weights");
    matrix_copy(dense->back, dense->forward, fit->n, false);
    matrix_solve(dense->factor, fit->n, true, dense->back, width);
    matrix_gather(dense->back, fit->n, alpha);
    *expansion = (struct expansion){fit->n, width, alpha, expansion->sums};
    solution->columns = allocate(width, sizeof *solution->columns);
    for (size_t c = 0; c < width; c++)
        solution->columns[c].prediction = expansion->sums + c * stride;
    if (system->exact)
        solution->noise_gain = allocate(dense->test->count, sizeof *solution->noise_gain);
    audit_solution(dense->audit, alpha, solution);
}

/* For the waiting solutions from `first` on, while their factor is at hand. */
static void integrate_noise(struct dense *dense, size_t first) {
    size_t count = 0;
    while (first + count < dense->waiting && dense->solutions[first + count].noise_gain)
        count++;
    if (count == 0)
        return;
    exact_noise_gains(dense->factor, dense->gram, dense->train, dense->test, dense->system->noise_scales,
                      dense->solutions + first, count);
    exact_train_gains(dense->factor, dense->solutions + first, count);
}

static void solve_ridge(struct dense *dense, const struct fit *fits, size_t count) {
    const struct system *system = dense->system;
    const struct span points = {dense->train, 0, fits[count - 1].n};
    if (dense->kept)
        matrix_copy(dense->factor, dense->kept, points.count, true);
    else
        matrix_fill(dense->factor, dense->gram, points, points, true);
    matrix_add_diagonal(dense->factor, points.count, fits->ridge);
    const size_t factored = matrix_cholesky(dense->factor, points.count);
    audit_set_ridge(dense->audit, fits->ridge);
    matrix_scatter(dense->forward, factored, dense->audit->labels, system->train->count);
    matrix_solve(dense->factor, factored, false, dense->forward, dense->audit->width);

    for (size_t i = 0; i < count;) {
        const size_t first = dense->waiting;
        while (i < count && dense->waiting_values < waiting_limit(system))
            solve_fit(dense, &fits[i++], factored);
        integrate_noise(dense, first);
        if (dense->waiting_values >= waiting_limit(system) || points.count > PREDICT_AT_ONCE_N)
            deliver(dense);
    }
}

static void dense_solve(const struct system *system, const struct group *group, struct receiver receiver) {
    const struct sample *train = system->train, *test = system->test;
    const struct kernel *kernel = system->kernel;
    const bool rounds = dense_rounds(system);
    const size_t n = train->count, size = rounds ? sizeof(float) : sizeof(double),
                 block = matrix_block(n, group->size, size);
    struct cloud *points = cloud_new(kernel, train->x, n, train->d, nullptr),
                 *queries = cloud_new(kernel, test->x, test->count, test->d, points);
    struct gram *gram = gram_new(kernel, vector_code(), points);
    struct dense dense = {
        .system = system,
        .group = group,
        .receiver = receiver,
        .train = rounds ? cloud_rounded(kernel, points, points) : points,
        .test = rounds ? cloud_rounded(kernel, queries, points) : queries,
        .gram = rounds ? gram_new(kernel, vector_code()->single, points) : gram,
        .audit = audit_new(system, group, gram, points, queries),
        .factor = matrix_new(group, n, n, block, size),
        .solutions = allocate(system->fit_count, sizeof(struct solution)),
        .expansions = allocate(system->fit_count, sizeof(struct expansion)),
    };
    dense.audit->rounding = rounds ? single_rounding(system, dense.gram) : 0;
    dense.forward = matrix_new(group, n, dense.audit->width, block, size);
    dense.back = matrix_new(group, n, dense.audit->width, block, size);
    if (keeps_gram(system, group->size)) {
        dense.kept = matrix_new(group, n, n, block, size);
        matrix_fill(dense.kept, dense.gram, cloud_span(dense.train), cloud_span(dense.train), true);
    }
    for (size_t first = 0; first < system->fit_count; first += ridge_run(system, first))
        solve_ridge(&dense, system->fits + first, ridge_run(system, first));
    deliver(&dense);

    free(dense.expansions);
    free(dense.solutions);
    matrix_free(dense.back);
    matrix_free(dense.forward);
    matrix_free(dense.factor);
    matrix_free(dense.kept);
    audit_free(dense.audit);
    if (rounds) {
        gram_free(dense.gram);
        cloud_free(dense.test);
        cloud_free(dense.train);
    }
    gram_free(gram);
    cloud_free(queries);
    cloud_free(points);
}

/* Work that divides among the ranks, and work that each of them waits for. */
struct effort {
    double shared, serial;
};

static struct effort ridge_effort(const struct system *system, const struct fit *fits, size_t count, int ranks) {
    const double n = (double)fits[count - 1].n, m = (double)system->test->count, width = (double)system->width;
    const double rate = gram_flop_rate() * n / (n + 400), value = gram_seconds(system->kernel, system->train->d);
    /* Triangular solves run below dgemm's rate: thin ones most of all, and more so in a group. */
    const double slowness = ranks > 1 ? 1.7 : 1.1, solved = slowness * (1.8 * width + (system->exact ? m : 0));
    double flops = n * n * n / 3 * (system->exact && fits->ridge > 0 ? 1 + 2 * slowness : 1) + n * n * solved;
    struct effort effort = {.shared = system->exact ? n * m * value : 0};
    for (size_t i = 0; i < count; i++) {
        const double size = (double)fits[i].n;
        flops += size * size * solved;
        effort.shared += 2 * (size + 20) * m * width / gram_flop_rate();
        effort.shared += AUDITED_ROWS * size * value;
        effort.serial += 1e-5 + 1e-9 * (m + size) * width * (ranks > 1 ? 5 : 1);
    }
    effort.shared += flops / rate;
    if (ranks > 1) { /* a panel is factored by one grid column while the others wait */
        const double block = (double)matrix_block(system->train->count, ranks, sizeof(double));
        effort.serial +=
            n * n * block / group_rows(ranks) / rate + 1e-4 * log2(ranks) * (double)count * (1 + n / block);
    }
    return effort;
}

static struct cost dense_cost(const struct system *system, int ranks) {
    const size_t n = system->train->count, m = system->test->count, d = system->train->d,
                 block = matrix_block(n, ranks, sizeof(double));
    const bool kept = keeps_gram(system, ranks);
    struct effort effort = {0};
    double ridges = 0;
    for (size_t first = 0, count = 0; first < system->fit_count; first += count) {
        count = ridge_run(system, first);
        const struct effort part = ridge_effort(system, system->fits + first, count, ranks);
        effort.shared += part.shared;
        effort.serial += part.serial;
        ridges++;
    }
    const double predicted = gram_expands_linearly(system->kernel, d)
                                 ? (double)(n + m) * (double)(system->width * system->fit_count)
                                 : (double)n * (double)m * (n > PREDICT_AT_ONCE_N ? ridges : 1);
    const double values = (double)n * (double)n / 2 * (kept ? 1 : ridges) + predicted;
    effort.shared += values * gram_seconds(system->kernel, d);

    const double share = matrix_share(n, n, block, ranks), thin = matrix_share(n, system->width + PROBES, block, ranks);
    const double panel = matrix_share(n, exact_noise_panel(ranks), block, ranks);
    const double waiting =
        fmin(values_of_fit(system, n) * (double)system->fit_count, waiting_limit(system) + values_of_fit(system, n));
    const double panels = (system->exact ? 2 : 0) + (ranks > 1); /* the last is ScaLAPACK's own */
    const double seconds = (dense_rounds(system) ? ROUNDED_TIME : 1) * effort.shared / ranks + effort.serial;
    return (struct cost){
        .seconds = seconds,
        .until_saved = seconds / (n > PREDICT_AT_ONCE_N ? ridges : 1),
        .bytes = sizeof(double) * (share * (kept ? 2 : 1) + 2 * thin + panels * panel + waiting) +
                 (dense_rounds(system) ? 2 : 1) * cloud_bytes(system->kernel->type, n + m, d),
        .addressable = fmax(share, thin) <= INT_MAX,
        .solver = SOLVER_DENSE,
    };
}

const struct solver solver_dense = {.code = SOLVER_DENSE, .cost = dense_cost, .solve = dense_solve};
