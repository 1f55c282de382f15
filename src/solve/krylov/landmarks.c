#include "solve/krylov/landmarks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/linalg.h"
#include "base/sums.h"

/* A pivot below this share of the diagonal is mostly rounding. */
#define PIVOT_MIN 1e-13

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

struct landmarks landmarks_choose(const struct scene *scene, size_t n, size_t most, double enough) {
    const size_t count = smaller(n, most + most / 4);
    const struct sample *train = scene->system->train;
    struct landmarks landmarks = {0, count, allocate(count, sizeof(bool)), NULL,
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

void landmarks_clear(struct landmarks *landmarks) {
    cloud_free(landmarks->cloud);
    free(landmarks->factor);
    free(landmarks->chosen);
}

void landmarks_rows(const struct landmarks *landmarks, const struct scene *scene, size_t first, size_t count,
                    double *out) {
    const size_t rank = landmarks->rank;
    gram_fill(scene->gram, cloud_span(landmarks->cloud), (struct span){scene->train, first, count}, false, out, rank);
    algebra_divide_left(rank, count, plain(landmarks->factor, rank), out);
}
