#include "solve/local/sieve.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sums.h"
#include "kernels/gram.h"
#include "solve/local/tree.h"

/* The queries' coordinates are scaled to within 2^SCALE_BITS of their median, and a training point is drawn in to FAR,
 * where its gaps are all in doubt. So nothing overflows. */
static constexpr int SCALE_BITS = 10;
static constexpr int MEDIAN_POINTS = 63;
static constexpr double FAR = 1e15;
static constexpr double UNDERFLOW = 1e-34;

#define ROUNDING (FLT_EPSILON / 2)

/* A difference of squares is never taken where it would lose more than this factor. */
#define CANCELLATION 16

static const struct kernel distances = {.type =
                                            &(const struct kernel_type){"distances", .geometry = GEOMETRY_DISTANCE}};

struct sieve {
    const struct sample *queries;
    size_t d;
    double *centre, scale;
    float *lengths; /* by query */
    struct tree tree;
    struct cloud sorted; /* the queries, in the tree's order */
    float *limits;       /* likewise */
    struct cloud batch, gathered;
    struct tile tile;
    struct candidate *found;
    double *scratch;
};

static bool is_low(size_t d) { return d <= LOW_D_MAX; }
static size_t tile_rows(size_t d) { return is_low(d) ? 128 : d < 256 ? 384 : 1024; }
static size_t tile_columns(size_t d) { return is_low(d) ? 32 : tile_rows(d); }

/* The more dimensions, the more leaves a point reaches, and each takes a copy of it. */
static size_t leaf_size(size_t d) { return d <= 3 ? 16 : d <= 7 ? 32 : d <= 12 ? 128 : is_low(d) ? 512 : SIZE_MAX; }

size_t sieve_batch(size_t queries, size_t d) { return is_low(d) ? larger(1 << 14, 4 * queries) : tile_rows(d); }

static void find_frame(struct sieve *sieve) {
    const struct sample *queries = sieve->queries;
    const size_t d = sieve->d, count = smaller(queries->count, MEDIAN_POINTS);
    double column[MEDIAN_POINTS], most = 0;
    for (size_t k = 0; k < d; k++) {
        for (size_t i = 0; i < count; i++)
            column[i] = queries->x[i * (queries->count / count) * d + k];
        sieve->centre[k] = gsl_stats_select(column, 1, count, count / 2);
    }
    for (size_t i = 0; i < queries->count; i++) {
#pragma omp simd
        for (size_t k = 0; k < d; k++)
            sieve->scratch[k] = queries->x[i * d + k] - sieve->centre[k];
        most = fmax(most, largest_size(sieve->scratch, d));
    }
    sieve->scale = most > 0 ? ldexp(1, SCALE_BITS - 1 - ilogb(fmin(fmax(most, 1e-300), DBL_MAX))) : 1;
}

/* Returns its squared length. */
static inline float round_point(const struct sieve *sieve, const double *x, float *out) {
    const double *centre = sieve->centre, scale = sieve->scale;
    double square = 0;
#pragma omp simd reduction(+ : square)
    for (size_t k = 0; k < sieve->d; k++) {
        const double value = (x[k] - centre[k]) * scale;
        out[k] = (float)value;
        square += value * value;
    }
    if (square < FAR * FAR)
        return (float)square;
    memset(out, 0, sieve->d * sizeof *out);
    out[0] = (float)FAR;
    return (float)(FAR * FAR);
}

static struct cloud cloud_of_floats(size_t count, size_t d) {
    float *points = allocate_whole(count * d, sizeof *points, "points");
    return (struct cloud){
        count, d, points, points, .centred = points, .squares = allocate(count + LANES_MAX, sizeof(float))};
}

static void place_queries(struct sieve *sieve) {
    float *points = sieve->sorted.own_points, *squares = sieve->sorted.squares;
    for (size_t at = 0; at < sieve->sorted.count; at++) {
        const size_t query = sieve->tree.order ? sieve->tree.order[at] : at;
        squares[at] = round_point(sieve, sieve->queries->x + query * sieve->d, points + at * sieve->d);
        sieve->lengths[query] = sqrtf(squares[at]);
        sieve->limits[at] = INFINITY;
    }
}

struct sieve *sieve_new(const struct sample *queries) {
    const size_t d = queries->d, count = queries->count, rows = tile_rows(d);
    struct sieve *sieve = allocate(1, sizeof *sieve);
    *sieve = (struct sieve){
        .queries = queries,
        .d = d,
        .centre = allocate(d, sizeof(double)),
        .lengths = allocate(count, sizeof(float)),
        .sorted = cloud_of_floats(count, d),
        .limits = allocate(count, sizeof(float)),
        .batch = cloud_of_floats(sieve_batch(count, d), d),
        .gathered = {rows, d, .coordinates = allocate(is_low(d) ? gram_stride(rows) * d : 0, sizeof(float)),
                     .stride = gram_stride(rows)},
        .tile = {.value = allocate_aligned(rows * tile_columns(d), sizeof(float), "a tile")},
        .found = allocate(rows, sizeof(struct candidate)),
        .scratch = allocate(d, sizeof(double)),
    };
    sieve->tile.second = sieve->tile.value;
    find_frame(sieve);
    place_queries(sieve);
    sieve->tree = tree_build(sieve->sorted.points, count, d, leaf_size(d), sieve->batch.count);
    if (sieve->tree.depth > 0)
        place_queries(sieve);
    return sieve;
}

void sieve_free(struct sieve *sieve) {
    void *const arrays[] = {sieve->centre,         sieve->lengths,
                            sieve->limits,         sieve->sorted.own_points,
                            sieve->sorted.squares, sieve->batch.own_points,
                            sieve->batch.squares,  sieve->gathered.coordinates,
                            sieve->tile.value,     sieve->found,
                            sieve->scratch};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    tree_clear(&sieve->tree);
    free(sieve);
}

struct passage {
    struct sieve *sieve;
    sieve_taker *take;
    void *context;
};

static struct span gather(struct sieve *sieve, const uint32_t *points, size_t count) {
    const size_t d = sieve->d, stride = sieve->gathered.stride;
    if (!is_low(d))
        return (struct span){&sieve->batch, points[0], count};
    float *to = sieve->gathered.coordinates;
    for (size_t k = 0; k < d; k++, to += stride) {
        const float *from = (const float *)sieve->batch.points + k;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            to[i] = from[points[i] * d];
    }
    return (struct span){&sieve->gathered, 0, count};
}

static void sift_tile(const struct passage *passage, const uint32_t *points, struct span rows, struct span columns) {
    struct sieve *sieve = passage->sieve;
    const struct vector_code *code = vector_code()->single;
    code->measure(&distances, rows, columns, &sieve->tile);
    for (size_t c = 0; c < columns.count; c++) {
        float *limit = &sieve->limits[columns.first + c];
        size_t count = code->sift(&distances, &sieve->tile, c, *limit, sieve->found);
        while (count > 0 && sieve->found[count - 1].index >= rows.count)
            count--;
        for (size_t i = 0; i < count; i++)
            sieve->found[i].index = points[sieve->found[i].index];
        if (count > 0)
            *limit = passage->take(passage->context, sieve->tree.order[columns.first + c], sieve->found, count);
    }
}

static void meet(void *context, struct interval leaf, const uint32_t *points, size_t count) {
    const struct passage *passage = context;
    struct sieve *sieve = passage->sieve;
    const size_t height = tile_rows(sieve->d), width = tile_columns(sieve->d);
    const struct span queries = {&sieve->sorted, leaf.first, leaf.count};
    for (size_t i = 0; i < count; i += height) {
        const struct span rows = gather(sieve, points + i, smaller(height, count - i));
        for (size_t j = 0; j < leaf.count; j += width)
            sift_tile(passage, points + i, rows, span_part(queries, j, width));
    }
}

void sieve_pass(struct sieve *sieve, const struct supply *supply, struct interval batch, sieve_taker *take,
                void *context) {
    float *points = sieve->batch.own_points, *squares = sieve->batch.squares;
    for (size_t i = 0; i < batch.count; i++) {
        supply_point(supply, batch.first + i, sieve->scratch);
        squares[i] = round_point(sieve, sieve->scratch, points + i * sieve->d);
    }
    tree_reach(&sieve->tree, sieve->sorted.points, sieve->limits);
    tree_sort_down(&sieve->tree, points, batch.count, meet, &(struct passage){sieve, take, context});
}

/* Rounding moves the two points by `moved` in all, and then the sum errs: by differences relative to the gap, and by
 * the BLAS relative to the points' lengths. Both gaps have these errors. */
float sieve_doubt(const struct sieve *sieve, size_t query, float gap) {
    const double d = (double)sieve->d, length = sieve->lengths[query], distance = sqrtf(gap), far = length + distance;
    const double moved = 1.1 * ROUNDING * (length + far), relative = ROUNDING * (d + 8);
    if (CANCELLATION * relative > 0.2)
        return INFINITY;
    const double by_blas = 2 * relative * length * far + 8 * ROUNDING * far * far;
    const double summed = relative * gap + (is_low(sieve->d) ? 0 : fmin(by_blas, 2 * CANCELLATION * relative * gap));
    return (float)(4 * moved * (distance + moved) + 3 * summed + UNDERFLOW);
}

double sieve_exact_gap(const struct sieve *sieve, size_t query, double *point) {
    const double *z = sieve->queries->x + query * sieve->d, scale = sieve->scale;
#pragma omp simd
    for (size_t k = 0; k < sieve->d; k++)
        point[k] = (point[k] - z[k]) * scale;
    return sum_squares(point, sieve->d);
}

double sieve_bytes(size_t queries, size_t d) {
    const double batch = (double)sieve_batch(queries, d), levels = is_low(d) ? log2((double)queries) : 1;
    return sizeof(float) * ((double)queries * (1.5 * (double)d + 6) + batch * ((double)d + 1 + levels) +
                            (double)(tile_rows(d) * tile_columns(d)));
}

/* A point meets the queries whose boxes hold it, and a box is much larger than its ball. */
double sieve_seconds(size_t queries, size_t d, double dimension, double share) {
    const double count = (double)queries, leaf = fmin(count, (double)leaf_size(d)) / count;
    const double met =
        fmin(1, pow(pow(leaf, 1 / dimension) + 0.5 * sqrt(dimension) * pow(share, 1 / dimension), dimension));
    return count * met * ((is_low(d) ? 2.2 : 1.05) * (double)d + 8) / gram_flop_rate() +
           (is_low(d) ? 2e-9 * log2(count) : 0);
}
