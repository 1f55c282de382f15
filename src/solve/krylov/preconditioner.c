#include "solve/krylov/preconditioner.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/sums.h"
#include "solve/krylov/landmarks.h"
#include "solve/krylov/neighbours.h"

/* Later rows cost more, so the rows of G and W are dealt out to the ranks in runs of this length. */
enum { RUN = 192 };

/* Columns that G is applied to at a time. */
enum { GANG = 6 };

/* S is 0 at a landmark, so G takes an entry there that is this many times the typical one. */
#define LANDMARK_WEIGHT 3.0

/* A variance below this share of the diagonal is rounding. */
#define VARIANCE_MIN (64 * DBL_EPSILON)

/* What the landmarks leave of K has eigenvalues of about n / rank times its diagonal. They may stop once that is this
 * share of the ridge. */
#define RIDGE_SHARE 0.02

struct preconditioner {
    struct rows rows;
    size_t own, length, rank; /* this rank's rows, the entries in each of G, and those in each of W */
    uint32_t *points;
    float *entries;
    double *low, *core; /* W', and the Cholesky factor of I + W'W */
};

static size_t point_of(const struct group *group, size_t row) {
    return (row / RUN * (size_t)group->size + (size_t)group->rank) * RUN + row % RUN;
}

struct builder {
    struct preconditioner *made;
    const struct scene *scene;
    double ridge, damping;
    struct landmarks landmarks;
    double *whole;                         /* V', if rows need their neighbours' parts of it */
    double *block, *parts, *dampers, *row; /* for one row: of S, of V', and so on */
};

/* S among a point, which comes last, and its neighbours. */
static void fill_block(const struct builder *builder, const uint32_t *points, size_t order) {
    const struct scene *scene = builder->scene;
    const struct sample *train = scene->system->train;
    const size_t rank = builder->made->rank;
    if (order > 1) {
        struct cloud *cloud = cloud_of_rows(scene->system->kernel, train->x, train->d, points, order, NULL);
        gram_fill(scene->gram, cloud_span(cloud), cloud_span(cloud), true, builder->block, order);
        cloud_free(cloud);
        algebra_add_square(order, rank, -1, flipped(builder->parts, rank), builder->block);
    } else {
        builder->block[0] = scene->lengths[*points] * scene->lengths[*points] - sum_squares(builder->parts, rank);
    }
    for (size_t j = 0; j < order; j++)
        builder->block[j + j * order] += builder->ridge;
}

/* Sets builder->row so that its variance under S is 1. A neighbour that all but repeats the point is not damped. */
static bool regress(const struct builder *builder, size_t order, double least) {
    double *block = builder->block, *row = builder->row;
    const size_t last = order - 1;
    for (size_t j = 0; j < last; j++) {
        const double cross = block[last + j * order], variance = block[j + j * order];
        const double apart = 1 - cross / variance * cross / block[last + last * order];
        block[j + j * order] += builder->dampers[j] = builder->damping * apart * apart * variance;
    }
    if (!algebra_factor(order, block))
        return false;
    for (size_t j = 0; j < last; j++)
        row[j] = -block[last + j * order];
    algebra_divide_left(last, 1, flipped(block, order), row);
    row[last] = 1;
    double variance = block[last + last * order] * block[last + last * order];
    for (size_t j = 0; j < last; j++)
        variance -= builder->dampers[j] * row[j] * row[j];
    for (size_t j = 0; j < order; j++)
        row[j] /= sqrt(variance);
    return variance > least;
}

/* This row of `low` holds the point's part of V so far. */
static bool build_row(const struct builder *builder, size_t row, const struct neighbourhood *near) {
    const struct preconditioner *made = builder->made;
    const size_t rank = made->rank, point = point_of(made->rows.group, row);
    uint32_t *points = made->points + row * made->length;
    double *low = made->low + row * rank;
    *points = (uint32_t)point;
    if (is_landmark(&builder->landmarks, point))
        return true;
    size_t order = 0;
    for (const struct candidate *other = near->points; other < near->points + near->count; other++)
        if (!is_landmark(&builder->landmarks, other->index)) {
            memcpy(builder->parts + order * rank, builder->whole + other->index * rank, rank * sizeof *low);
            points[order++] = other->index;
        }
    memcpy(builder->parts + order * rank, low, rank * sizeof *low);
    points[order++] = (uint32_t)point;
    fill_block(builder, points, order);
    if (!regress(builder, order, VARIANCE_MIN * builder->scene->lengths[point] * builder->scene->lengths[point]))
        return false;
    for (size_t j = 0; j < order; j++)
        builder->row[j] = made->entries[row * made->length + j] = (float)builder->row[j];
    algebra_multiply(rank, 1, order, 1, plain(builder->parts, rank), plain(builder->row, order), 0, low);
    return true;
}

static void find_low_rank(struct builder *builder) {
    const struct preconditioner *made = builder->made;
    const size_t rank = made->rank, count = made->length > 1 ? made->rows.n * rank : 0;
    builder->whole = allocate(count, sizeof(double));
    prefer_huge_pages(builder->whole, count * sizeof(double));
    for (size_t row = 0; rank > 0 && row < made->own; row += RUN) {
        const size_t first = point_of(made->rows.group, row), run = smaller(RUN, made->own - row);
        landmarks_rows(&builder->landmarks, builder->scene, first, run, made->low + row * rank);
        if (count)
            memcpy(builder->whole + first * rank, made->low + row * rank, run * rank * sizeof(double));
    }
    group_sum(made->rows.group, builder->whole, count);
}

static bool build_rows(const struct builder *builder) {
    const struct preconditioner *made = builder->made;
    bool ok = true;
    for (size_t row = 0; ok && row < made->own; row += RUN) {
        const size_t run = smaller(RUN, made->own - row);
        struct neighbourhood *near =
            neighbours_find(builder->scene, point_of(made->rows.group, row), run, made->length - 1);
        for (size_t j = 0; ok && j < run; j++)
            ok = build_row(builder, row + j, &near[j]);
        free(near);
    }
    double failed = !ok;
    group_max(made->rows.group, &failed, 1);
    return failed == 0;
}

static void weigh_landmarks(const struct builder *builder) {
    const struct preconditioner *made = builder->made;
    const struct group *group = made->rows.group;
    double squares = 0;
    for (size_t at = 0; at < made->own * made->length; at++)
        squares += (double)made->entries[at] * made->entries[at];
    group_sum(group, &squares, 1);
    const double pivot = made->rank ? builder->landmarks.factor[made->rank * made->rank - 1] : 1;
    const double typical = fmax(sqrt(squares / (double)made->rows.n), 1 / pivot);
    const float entry = (float)(1 / hypot(1 / (LANDMARK_WEIGHT * typical), sqrt(builder->ridge)));
    for (size_t row = 0; row < made->own; row++)
        if (is_landmark(&builder->landmarks, point_of(group, row))) {
            made->entries[row * made->length] = entry;
            for (size_t j = 0; j < made->rank; j++)
                made->low[row * made->rank + j] *= entry;
        }
}

static bool factor_core(const struct preconditioner *made) {
    const size_t rank = made->rank;
    algebra_add_square(rank, made->own, 1, plain(made->low, rank), made->core);
    group_sum(made->rows.group, made->core, rank * rank);
    for (size_t j = 0; j < rank; j++)
        made->core[j + j * rank] += 1;
    bool ok = algebra_factor(rank, made->core);
    group_share(made->rows.group, &ok, sizeof ok);
    return ok;
}

struct preconditioner *preconditioner_new(const struct scene *scene, struct rows rows, double ridge,
                                          struct design design) {
    struct preconditioner *made = allocate(1, sizeof *made);
    const size_t most = smaller(design.rank, rows.n - rows.n / 5);
    struct builder builder = {
        made, scene, ridge, design.damping,
        .landmarks = landmarks_choose(scene, rows.n, most, RIDGE_SHARE * ridge * (double)most / (double)rows.n)};
    const size_t rank = builder.landmarks.rank, length = 1 + (rank < most && ridge > 0 ? 0 : design.neighbours);
    size_t own = 0;
    while (point_of(rows.group, own) < rows.n)
        own++;
    *made = (struct preconditioner){rows,
                                    own,
                                    length,
                                    rank,
                                    .points = allocate(own * length, sizeof(uint32_t)),
                                    .entries = allocate(own * length, sizeof(float)),
                                    .low = allocate_doubles(own * rank, "the preconditioner"),
                                    .core = allocate(rank * rank, sizeof(double))};
    prefer_huge_pages(made->low, own * rank * sizeof(double));
    builder.block = allocate(length * (length + rank + 2), sizeof(double));
    builder.parts = builder.block + length * length;
    builder.dampers = builder.parts + length * rank;
    builder.row = builder.dampers + length;
    find_low_rank(&builder);
    bool ok = build_rows(&builder);
    if (ok) {
        weigh_landmarks(&builder);
        ok = factor_core(made);
    }
    free(builder.block);
    free(builder.whole);
    landmarks_clear(&builder.landmarks);
    if (ok)
        return made;
    preconditioner_free(made);
    return NULL;
}

void preconditioner_free(struct preconditioner *preconditioner) {
    if (!preconditioner)
        return;
    free(preconditioner->points);
    free(preconditioner->entries);
    free(preconditioner->low);
    free(preconditioner->core);
    free(preconditioner);
}

/* own = G whole, or whole += G' own. Both are by rows, of a multiple of GANG values. */
static void apply_sparse(const struct preconditioner *made, size_t padded, bool transposed, double *whole,
                         double *own) {
    for (size_t at = 0; at < made->own * padded; at += GANG) {
        const uint32_t *points = made->points + at / padded * made->length;
        const float *entries = made->entries + at / padded * made->length;
        double gang[GANG], *first = whole + at % padded;
        memcpy(gang, own + at, sizeof gang);
        for (size_t j = 0; !transposed && j < made->length; j++)
#pragma GCC unroll 6
            for (size_t c = 0; c < GANG; c++)
                gang[c] += entries[j] * first[points[j] * padded + c];
        for (size_t j = 0; transposed && j < made->length; j++)
#pragma GCC unroll 6
            for (size_t c = 0; c < GANG; c++)
                first[points[j] * padded + c] += entries[j] * gang[c];
        memcpy(own + at, gang, sizeof gang);
    }
}

void preconditioner_apply(const struct preconditioner *preconditioner, const double *block, size_t width, double *out) {
    const struct preconditioner *made = preconditioner;
    const size_t n = made->rows.n, rank = made->rank, padded = round_up(width, GANG);
    double *columns = allocate_doubles(n * width, "residuals"), *whole = allocate(n * padded, sizeof *whole);
    double *own = allocate(made->own * padded, sizeof *own), *small = allocate(padded * rank, sizeof *small);
    rows_gather(made->rows, width, block, columns);
    for (size_t i = 0; i < n; i++)
        for (size_t c = 0; c < width; c++)
            whole[i * padded + c] = columns[i + c * n];
    apply_sparse(made, padded, false, whole, own);

    algebra_multiply(rank, padded, made->own, 1, plain(made->low, rank), flipped(own, padded), 1, small);
    group_sum(made->rows.group, small, padded * rank);
    algebra_solve(rank, padded, made->core, small);
    algebra_multiply(padded, made->own, rank, -1, flipped(small, rank), plain(made->low, rank), 1, own);

    apply_sparse(made, padded, true, memset(whole, 0, n * padded * sizeof *whole), own);
    for (size_t i = 0; i < n; i++)
        for (size_t c = 0; c < width; c++)
            columns[i + c * n] = whole[i * padded + c];
    rows_scatter_sum(made->rows, width, columns, out);
    free(small);
    free(own);
    free(whole);
    free(columns);
}

struct preconditioner_cost preconditioner_cost(const struct system *system, size_t n, size_t width,
                                               struct design design, int ranks) {
    const double points = (double)n, own = points / ranks, rank = (double)smaller(design.rank, n);
    const double k = (double)design.neighbours, padded = (double)round_up(width, GANG), rate = gram_flop_rate();
    const double value = gram_seconds(system->kernel, system->train->d);
    const double search = k > 0 ? points / 2 * ((double)system->train->d + 4) / rate + k * 1e-7 : 0;
    const double row = rank * value + k * k * (value + 1e-9) + (2.6 * rank * rank + k * k * (2 * rank + k)) / rate +
                       k * rank * 6e-10 + 1e-7;
    return (struct preconditioner_cost){
        .build = own * (search + row) + 2 * rank * rank * rank / rate,
        .apply = own * (k * padded * 5e-10 + rank * (4 * padded / rate + 8e-10)) + points * padded * 6e-9,
        .bytes = sizeof(double) * (own * (k + 1 + rank) + 3 * rank * rank + points * ((k > 0) * rank + 2 * padded)),
    };
}
