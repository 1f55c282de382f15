#include "solve/krylov/nystrom.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/linalg.h"
#include "base/sums.h"

/* A pivot below this share of the diagonal is mostly rounding. */
static constexpr double PIVOT_MIN = 1e-13;

/* Nothing but the ridge remains at a landmark, so G takes an entry there that is this many times the typical one. */
static constexpr double LANDMARK_WEIGHT = 3.0;

/* What the landmarks leave of K has eigenvalues of about n / rank times its diagonal. They may stop once that is this
 * share of the ridge. */
static constexpr double RIDGE_SHARE = 0.02;

/* Rows of V that are computed at a time. */
static constexpr int RUN = 192;

struct landmarks {
    size_t rank, candidates; /* they are among the first so many points */
    bool *chosen;            /* for each of those */
    struct cloud *cloud;
    double *factor; /* Cholesky's, of their Gram matrix */
};

/* Fills `factor` and `points`, and returns the rank. */
static size_t pivot(const struct scene *scene, size_t count, size_t most, double enough, double *factor,
                    uint32_t *points) {
    const struct span candidates = {scene->train, 0, count};
    const double longest = largest_size(scene->lengths, count), least = fmax(enough, PIVOT_MIN * longest * longest);
    double *matrix = allocate(count * (count + 2), sizeof *matrix);
    int *pivots = allocate(count, sizeof *pivots), order = (int)count, found = 0, deficient = 0;
    gram_fill(scene->gram, candidates, candidates, true, matrix, count);
    dpstrf_("L", &order, matrix, &order, pivots, &found, &least, matrix + count * count, &deficient, 1);
    const size_t rank = smaller(most, (size_t)found);
    for (size_t j = 0; j < rank; j++) {
        points[j] = (uint32_t)pivots[j] - 1;
        memcpy(factor + j * rank, matrix + j * count, rank * sizeof *factor);
    }
    free(pivots);
    free(matrix);
    return rank;
}

/* Takes up to `most`, and fewer if those leave no candidate a variance above `enough`. */
static struct landmarks choose_landmarks(const struct scene *scene, size_t n, size_t most, double enough) {
    const size_t count = smaller(n, most + most / 4);
    const struct sample *train = scene->system->train;
    struct landmarks landmarks = {0, count, allocate(count, sizeof(bool)), nullptr,
                                  allocate_doubles(most * most, "a factor")};
    uint32_t *points = allocate(most, sizeof *points);
    if (scene->group->rank == 0 && most > 0)
        landmarks.rank = pivot(scene, count, most, enough, landmarks.factor, points);
    group_share(scene->group, &landmarks.rank, sizeof landmarks.rank);
    group_share(scene->group, points, landmarks.rank * sizeof *points);
    group_share(scene->group, landmarks.factor, landmarks.rank * landmarks.rank * sizeof(double));
    for (size_t j = 0; j < landmarks.rank; j++)
        landmarks.chosen[points[j]] = true;
    landmarks.cloud = cloud_of_rows(scene->system->kernel, train->x, train->d, points, landmarks.rank, scene->train);
    free(points);
    return landmarks;
}

static bool is_landmark(const struct landmarks *landmarks, size_t point) {
    return point < landmarks->candidates && landmarks->chosen[point];
}

/* Fills `low` with V, and `scales` except at the landmarks. */
static bool find_rows(const struct nystrom *made, const struct scene *scene, const struct landmarks *landmarks,
                      double ridge) {
    const size_t rank = made->rank;
    for (size_t first = 0; first < made->rows.count; first += RUN) {
        const struct span run = {scene->train, made->rows.first + first, smaller(RUN, made->rows.count - first)};
        double *low = made->low + first * rank;
        gram_fill(scene->gram, cloud_span(landmarks->cloud), run, false, low, rank);
        algebra_divide_left(rank, run.count, plain(landmarks->factor, rank), low);
        for (size_t i = 0, point = run.first; i < run.count; i++, point++) {
            if (is_landmark(landmarks, point))
                continue;
            const double variance = pow(scene->lengths[point], 2) - sum_squares(low + i * rank, rank) + ridge;
            if (!(variance > scene_least_variance(scene, point)))
                return false;
            made->scales[first + i] = 1 / sqrt(variance);
        }
    }
    return true;
}

/* Completes G, and turns V into W. */
static void scale_rows(const struct nystrom *made, const struct landmarks *landmarks, double ridge) {
    double typical = 0;
    rows_sizes(made->rows, made->scales, 1, nullptr, &typical);
    typical = fmax(typical, made->rank ? 1 / landmarks->factor[made->rank * made->rank - 1] : 1);
    for (size_t i = 0; i < made->rows.count; i++) {
        if (is_landmark(landmarks, made->rows.first + i))
            made->scales[i] = 1 / hypot(1 / (LANDMARK_WEIGHT * typical), sqrt(ridge));
        for (size_t j = 0; j < made->rank; j++)
            made->low[i * made->rank + j] *= made->scales[i];
    }
}

static bool factor_core(const struct nystrom *made) {
    const size_t rank = made->rank;
    algebra_add_square(rank, made->rows.count, 1, plain(made->low, rank), made->core, rank);
    group_sum(made->rows.group, made->core, rank * rank);
    for (size_t j = 0; j < rank; j++)
        made->core[j + j * rank] += 1;
    return group_all(made->rows.group, algebra_factor(rank, made->core));
}

bool nystrom_start(struct nystrom *nystrom, const struct scene *scene, struct rows rows, double ridge, size_t most) {
    most = smaller(most, rows.n - rows.n / 5);
    const struct landmarks landmarks =
        choose_landmarks(scene, rows.n, most, RIDGE_SHARE * ridge * (double)most / (double)rows.n);
    const size_t rank = landmarks.rank;
    *nystrom = (struct nystrom){rows, rank, allocate(rows.count, sizeof(double)),
                                allocate_doubles(rows.count * rank, "the preconditioner"),
                                allocate(rank * rank, sizeof(double))};
    prefer_huge_pages(nystrom->low, rows.count * rank * sizeof(double));
    const bool ok = group_all(rows.group, find_rows(nystrom, scene, &landmarks, ridge));
    if (ok)
        scale_rows(nystrom, &landmarks, ridge);
    cloud_free(landmarks.cloud);
    free(landmarks.factor);
    free(landmarks.chosen);
    return ok && factor_core(nystrom);
}

void nystrom_clear(struct nystrom *nystrom) {
    free(nystrom->scales);
    free(nystrom->low);
    free(nystrom->core);
    *nystrom = (struct nystrom){0};
}

static void scale(const struct nystrom *nystrom, const double *block, size_t width, double *out) {
    const size_t count = nystrom->rows.count;
    for (size_t c = 0; c < width; c++)
        for (size_t i = 0; i < count; i++)
            out[i + c * count] = nystrom->scales[i] * block[i + c * count];
}

void nystrom_apply(const struct nystrom *nystrom, const double *block, size_t width, double *out) {
    const size_t rank = nystrom->rank, count = nystrom->rows.count;
    double *small = allocate(rank * width, sizeof *small);
    scale(nystrom, block, width, out);
    algebra_multiply(rank, width, count, 1, plain(nystrom->low, rank), plain(out, count), 1, small);
    group_sum(nystrom->rows.group, small, rank * width);
    algebra_solve(rank, width, nystrom->core, small);
    algebra_multiply(count, width, rank, -1, flipped(nystrom->low, rank), plain(small, rank), 1, out);
    scale(nystrom, out, width, out);
    free(small);
}

struct part_cost nystrom_cost(const struct system *system, size_t n, size_t width, size_t most, int ranks) {
    const double own = (double)n / ranks, rank = (double)smaller(most, n), rate = gram_flop_rate();
    return (struct part_cost){
        .build = own * rank * (gram_seconds(system->kernel, system->train->d) + 2.6 * rank / rate) +
                 2 * rank * rank * rank / rate,
        .apply = own * rank * (4 * (double)width / rate + 8e-10),
        .bytes = sizeof(double) * (own * (1 + rank) + 3 * rank * rank),
    };
}
