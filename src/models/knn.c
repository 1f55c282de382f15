/* The mean label of the k nearest training points. One search serves every k and every nested n. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cloud.h"
#include "models/local.h"
#include "solve/local/nearest.h"

/* Rows of labels are drawn only for points that are neighbours, and up to so many values of them are kept. */
static constexpr int KEPT_VALUES = 1 << 23;

/* Means are turned into columns for so many queries at a time. */
static constexpr int QUERIES = 8;

static const struct param params[] = {
    {"k", PARAM_COUNT, .help = "the number of neighbours", .fallback = "1", .most = 1e8},
    {0},
};

static struct method_kind knn_kind(size_t index) {
    return index == 0 ? (struct method_kind){"knn", .params = params} : (struct method_kind){0};
}

static bool knn_check(const struct study *study, const struct model *model, struct error *error) {
    if (!method_check_points(study, model, error))
        return false;
    for (size_t fit = 0; fit < model_fits(model); fit++) {
        const struct position position = model_position(model, model_cell_of(model, fit, 0));
        const double k = model_value(model, AXIS_PARAMS, &position), n = model_value(model, AXIS_N, &position);
        if (k > n)
            return fail(error, model->axes[AXIS_PARAMS].place,
                        "model '%s' has k = %.0f, but only n = %.0f points; k: \"min(%.0f, n)\" would take them all",
                        model->name, k, n, k);
    }
    return true;
}

static bool knn_shares(const struct study *, const struct model *, size_t axis) {
    return axis == AXIS_N || axis == AXIS_PARAMS;
}

static size_t k_of(const struct task *task, size_t index) {
    const struct position position = task_position(task, index);
    return (size_t)model_value(task->model, AXIS_PARAMS, &position);
}

static size_t largest_k(const struct task *task) {
    size_t k = 0;
    for (size_t i = 0; i < task->fit_count; i++)
        k = larger(k, k_of(task, i));
    return k;
}

static enum solver_code solver_for(size_t d) { return d <= LOW_D_MAX ? SOLVER_TREE : SOLVER_ALL_PAIRS; }

static double search_seconds(const struct local_outline *size, size_t k, size_t queries, double n) {
    return n * size->point_seconds + nearest_seconds(queries, size->d, size->dimension, k, n);
}

/* A group divides either the points, and each rank keeps neighbours for every query, or the queries, and each rank
 * draws every point. */
struct division {
    bool by_queries;
    size_t queries;
    double seconds;
};

static struct division divide(const struct task *task, int ranks) {
    const struct local_outline size = local_outline(task, true);
    const size_t k = largest_k(task), own = size.queries / (size_t)ranks + 1;
    const double by_points = search_seconds(&size, k, size.queries, (double)size.n / ranks),
                 by_queries = search_seconds(&size, k, own, (double)size.n);
    const bool crowded = nearest_bytes(size.queries, size.d, k) > task->offer.bytes / 2;
    return (crowded || by_queries < by_points) && size.queries >= (size_t)ranks
               ? (struct division){true, own, by_queries}
               : (struct division){false, size.queries, by_points};
}

static struct cost knn_cost(const struct task *task, int ranks) {
    const struct local_outline size = local_outline(task, true);
    const struct division division = divide(task, ranks);
    const double n = (double)size.n, width = (double)size.width;
    double neighbours = 0;
    for (size_t i = 0; i < task->fit_count; i++)
        neighbours += (double)size.queries * (double)k_of(task, i) / ranks;
    struct cost cost = size.cost;
    cost.seconds += division.seconds + neighbours * (2e-8 + 4e-10 * width) +
                    fmin(neighbours, n * width > KEPT_VALUES ? INFINITY : n) * (size.label_seconds + 1e-7) +
                    1e-4 * log2(ranks) * (double)task->fit_count;
    cost.bytes += nearest_bytes(division.queries, size.d, largest_k(task)) +
                  sizeof(double) * fmin(n, KEPT_VALUES / width) * (width + 1);
    cost.solver = solver_for(size.d);
    cost.until_saved = cost.seconds;
    return cost;
}

struct vote {
    struct local *local;
    struct nearest *nearest;
    size_t first_query; /* that it knows */
    size_t slots;
    size_t *kept; /* each slot's training point + 1 */
    double *rows, *sums, *point;
    size_t *indices;
};

static const double *row_of(const struct vote *vote, size_t index) {
    const struct local *local = vote->local;
    const size_t slot = index % vote->slots;
    double *row = vote->rows + slot * local->labels.width;
    if (vote->kept[slot] != index + 1)
        labels_fill_row(&local->labels, local->trial, index, supply_label(&local->supply, index, vote->point), row, 1);
    vote->kept[slot] = index + 1;
    return row;
}

static void sum_labels(const struct vote *vote, size_t query, size_t k, double *sums) {
    const size_t width = vote->local->labels.width;
    bool own = false;
    nearest_list(vote->nearest, query - vote->first_query, k, vote->indices);
    memset(sums, 0, width * sizeof *sums);
    for (size_t i = 0; i < k; i++) {
        const double *row = row_of(vote, vote->indices[i]);
#pragma omp simd
        for (size_t c = 0; c < width; c++)
            sums[c] += row[c];
        own = own || vote->indices[i] + vote->local->labels.test_count == query;
    }
    vote->local->spreads[query] = (struct spread){1 / (double)k, own / (double)k};
}

static void average(const struct vote *vote, size_t k) {
    const struct local *local = vote->local;
    const size_t width = local->labels.width, end = local->own.first + local->own.count;
    for (size_t first = local->own.first; first < end; first += QUERIES) {
        const size_t count = smaller(QUERIES, end - first);
        for (size_t j = 0; j < count; j++)
            sum_labels(vote, first + j, k, vote->sums + j * width);
        for (size_t c = 0; c < width; c++)
            for (size_t j = 0; j < count; j++)
                local->means[first + j + c * local->queries.count] = vote->sums[c + j * width] / (double)k;
    }
}

static void run_trial(struct local *local) {
    const struct task *task = local->task;
    const size_t k = largest_k(task), width = local->labels.width,
                 slots = smaller(local_n(task, task->fit_count - 1), KEPT_VALUES / width + 1);
    bool by_queries = divide(task, local->group->size).by_queries;
    group_share(local->group, &by_queries, sizeof by_queries);
    const struct group alone = {MPI_COMM_SELF, .size = 1};
    const struct sample queries = by_queries ? local_own_queries(local) : local->queries;
    const struct vote vote = {local,
                              nearest_new(&local->supply, &queries, k, by_queries ? &alone : local->group),
                              by_queries ? local->own.first : 0,
                              slots,
                              allocate(slots, sizeof(size_t)),
                              allocate_whole(slots * width, sizeof(double), "labels"),
                              allocate(QUERIES * width, sizeof(double)),
                              allocate(local->queries.d, sizeof(double)),
                              allocate(k, sizeof(size_t))};
    for (size_t i = 0; i < task->fit_count; i++) {
        nearest_extend(vote.nearest, local_n(task, i));
        average(&vote, k_of(task, i));
        local_deliver(local, i, solver_for(local->queries.d), true);
    }
    nearest_free(vote.nearest);
    free(vote.kept);
    free(vote.rows);
    free(vote.sums);
    free(vote.point);
    free(vote.indices);
}

static void knn_run(const struct task *task, const struct group *group, struct sink sink) {
    local_run(task, group, sink, true, run_trial);
}

const struct method method_knn = {
    .name = "knn",
    .help = "local: the mean label of the k nearest training points",
    .is_local = true,
    .kind = knn_kind,
    .check = knn_check,
    .shares = knn_shares,
    .cost = knn_cost,
    .run = knn_run,
};
