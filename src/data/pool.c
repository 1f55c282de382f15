#include "data/pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/node.h"
#include "base/sums.h"
#include "data/components.h"

static constexpr int DEFAULT_HELD_OUT = 2000;
static constexpr int SPREAD_PAIRS = 200;

static size_t bytes_of(const struct rows *rows) { return rows->count * rows_row_bytes(rows); }

void rows_inputs(const struct rows *rows, size_t i, size_t count, double *x) {
    const uint8_t *row = (const uint8_t *)rows_at(rows, i);
    if (!rows->pixels) {
        memcpy(x, row, count * sizeof *x);
        return;
    }
    static double shades[UINT8_MAX + 1];
    for (size_t shade = 0; shades[UINT8_MAX] == 0; shade++)
        shades[shade] = (double)shade / UINT8_MAX;
    for (size_t k = 0; k < count; k++)
        x[k] = shades[row[k]];
}

double rows_label(const struct rows *rows, size_t i) {
    const size_t at = (i + 1) * rows->width - 1;
    return rows->pixels ? ((const uint8_t *)rows->values)[at] : ((const double *)rows->values)[at];
}

struct pool *pool_new(struct data *data) { return data->state = allocate(1, sizeof(struct pool)); }

/* The caller frees the list, which has the chosen rows first. */
static size_t *choose_rows(const struct rows *rows, struct stream stream, size_t count) {
    size_t *order = allocate(rows->count, sizeof *order);
    for (size_t i = 0; i < rows->count; i++)
        order[i] = i;
    stream.d = 0; /* the same rows at every d */
    random_choose(stream, order, rows->count, count);
    return order;
}

/* Moves `count` random rows out of `from`. Both parts keep the file's order. */
static struct rows split_off(struct rows *from, uint64_t seed, size_t count) {
    size_t *order = choose_rows(from, (struct stream){.seed = seed, .purpose = PURPOSE_TEST}, count);
    bool *chosen = allocate(from->count, sizeof *chosen);
    for (size_t i = 0; i < count; i++)
        chosen[order[i]] = true;
    const size_t total = from->count, bytes = rows_row_bytes(from);
    struct rows part = {0, from->width, allocate_aligned(count, bytes, "test rows"), from->pixels};
    from->count = 0;
    for (size_t i = 0; i < total; i++) {
        struct rows *to = chosen[i] ? &part : from;
        memmove(rows_at(to, to->count++), rows_at(from, i), bytes);
    }
    free(chosen);
    free(order);
    return part;
}

static bool fix_test_rows(struct pool *pool, uint64_t seed, const struct setting *asked, const char *origin,
                          struct error *error) {
    const bool own_file = pool->test.values != nullptr;
    if (own_file && pool->test.count == 0)
        return fail(error, in_file(origin), "has no row of the chosen classes");
    if (own_file && !asked->count)
        return true;
    const size_t count = asked->count ? (size_t)asked->values[0].number : DEFAULT_HELD_OUT;
    struct rows *from = own_file ? &pool->test : &pool->train;
    if (count + !own_file > from->count)
        return fail(error, asked->place, "cannot take %zu test rows from the %zu of %s; set a smaller test_points",
                    count, from->count, origin);
    const struct rows part = split_off(from, seed, count);
    free(pool->test.values);
    pool->test = part;
    return true;
}

static uint64_t hash_of(const struct rows *rows) {
    return XXH3_64bits_withSeed(rows->values, bytes_of(rows), rows->width);
}

/* From some pairs of rows that lie far apart in the file. To two digits, so that all processors agree on it. */
static double spread_of(const struct rows *rows) {
    const size_t d = rows->width - 1, pairs = smaller(rows->count, SPREAD_PAIRS), step = rows->count / pairs;
    double *x = allocate(2 * d, sizeof *x), squares = 0;
    for (size_t i = 0; i < pairs; i++) {
        rows_inputs(rows, i * step, d, x);
        rows_inputs(rows, (i * step + rows->count / 2) % rows->count, d, x + d);
        squares += sum_pair_squares(x, -1, x + d, d) / (double)(2 * pairs);
    }
    free(x);
    return isnormal(squares) ? exp2(round(16 * log2(squares)) / 32) : 0;
}

bool pool_finish(struct data *data, const struct setting *test_points, const char *origin, struct error *error) {
    struct pool *pool = data->state;
    if (!fix_test_rows(pool, data->seed, test_points, origin, error))
        return false;
    data->train_rows = pool->train.count;
    data->summary = (struct data_summary){
        .inputs = pool->train.width - 1,
        .test_points = pool->test.count,
        .has_signal = true,
        .train_hash = hash_of(&pool->train) + pool->classes,
        .test_hash = hash_of(&pool->test),
        .classes = data->classify ? pool->classes : 0,
    };
    if (data->components && !components_keep(pool, data->components, data->components_place, error))
        return false;
    data->spread = spread_of(&pool->train);
    data->held_bytes = bytes_of(&pool->train) + bytes_of(&pool->test);
    return true;
}

void pool_share(struct data *data, MPI_Comm node) {
    struct pool *pool = data->state ? data->state : pool_new(data), own = *pool;
    MPI_Bcast(pool, sizeof *pool, MPI_BYTE, 0, node);
    pool->train.values = (void *)node_share(node, own.train.values, bytes_of(&pool->train));
    pool->test.values = (void *)node_share(node, own.test.values, bytes_of(&pool->test));
    pool->shared = true;
}

static const struct rows *rows_of(const struct data *data, struct stream stream) {
    const struct pool *pool = data->state;
    return stream.purpose == PURPOSE_TRAIN ? &pool->train : &pool->test;
}

size_t *pool_order(const struct data *data, struct stream stream, size_t count) {
    return choose_rows(rows_of(data, stream), stream, stream.purpose == PURPOSE_TRAIN ? count : 0);
}

void pool_point(const struct supply *supply, size_t index, double *x) {
    rows_inputs(rows_of(supply->data, supply->stream), supply->order[index], supply->width, x);
}

/* Regression on two classes has them as -1 and 1. */
double pool_label(const struct supply *supply, size_t index, const double *) {
    const struct pool *pool = supply->data->state;
    const double label = rows_label(rows_of(supply->data, supply->stream), supply->order[index]);
    return pool->classes == 2 && !supply->data->classify ? 2 * label - 1 : label;
}

void pool_close(void *state) {
    struct pool *pool = state;
    if (pool->shared) {
        node_release(pool->train.values);
        node_release(pool->test.values);
    } else {
        free(pool->train.values);
        free(pool->test.values);
    }
    free(pool);
}
