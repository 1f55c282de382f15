/* By trying all pairs, which costs a fraction of one product and works in any dimension. */
#include "solve/krylov/neighbours.h"

#include <math.h>
#include <stdlib.h>

#include "base/gaps.h"

static constexpr int DIMENSION_POINTS = 64;
static constexpr int DIMENSION_NEIGHBOURS = 20;

/* Keeps the k nearest, and up to `spare` more. */
static void keep_nearest(struct neighbourhood *near, size_t k, size_t spare, float *gaps) {
    if (near->count <= k)
        return;
    for (size_t i = 0; i < near->count; i++)
        gaps[i] = near->points[i].gap;
    const float limit = near->limit = gaps_limit(gaps, near->count, k, spare);
    size_t ties = k + spare - gaps_within(gaps, near->count, nextafterf(limit, -1)), kept = 0;
    for (size_t i = 0; i < near->count; i++) {
        const bool tie = gaps[i] == limit && ties > 0;
        ties -= tie;
        near->points[kept] = near->points[i];
        kept += (gaps[i] < limit) | tie;
    }
    near->count = kept;
}

/* Adds the rows of the measured tile that come before its column's own point. */
static void add_rows(const struct gram *gram, struct span rows, size_t column, size_t point,
                     struct neighbourhood *near) {
    struct candidate *found = near->points + near->count;
    const size_t count = gram->code->sift(&gram->kernel, &gram->tile, column, near->limit, found);
    for (size_t i = 0; i < count && rows.first + found[i].index < point; i++, near->count++)
        found[i].index += (uint32_t)rows.first;
}

struct neighbourhood *neighbours_find(const struct scene *scene, size_t first, size_t count, size_t k) {
    struct gram *gram = scene->quick_gram;
    const size_t room = 2 * k + gram->tile_rows;
    const struct span points = {scene->quick_train, first, count}, earlier = {scene->quick_train, 0, first + count};
    struct neighbourhood *near = allocate_aligned(count, sizeof *near + room * sizeof(struct candidate), "neighbours");
    float *gaps = allocate(room, sizeof *gaps);
    for (size_t j = 0; j < count; j++)
        near[j] = (struct neighbourhood){0, INFINITY, (struct candidate *)(near + count) + j * room};
    for (size_t i = 0; k > 0 && i < earlier.count; i += gram->tile_rows)
        for (size_t j = 0; j < count; j += gram->tile_columns) {
            const struct span rows = span_part(earlier, i, gram->tile_rows),
                              columns = span_part(points, j, gram->tile_columns);
            gram->code->measure(&gram->kernel, rows, columns, &gram->tile);
            for (size_t c = 0; c < columns.count; c++) {
                add_rows(gram, rows, c, columns.first + c, &near[j + c]);
                if (near[j + c].count > 2 * k)
                    keep_nearest(&near[j + c], k, k / 8, gaps);
            }
        }
    for (size_t j = 0; j < count; j++)
        keep_nearest(&near[j], k, 0, gaps);
    free(gaps);
    return near;
}

/* Levina and Bickel's estimate: within a ball, log(radius / distance) has the mean 1 / dimension. */
double neighbours_dimension(const struct scene *scene, size_t n) {
    if (scene->system->kernel->type->geometry == GEOMETRY_DOT)
        return scene->system->dimension;
    const size_t count = smaller(n, DIMENSION_POINTS);
    struct neighbourhood *near = neighbours_find(scene, n - count, count, DIMENSION_NEIGHBOURS);
    double terms = 0, logs = 0;
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; isfinite(near[j].limit) && i < near[j].count; i++)
            if (near[j].points[i].gap > 0 && near[j].points[i].gap < near[j].limit) {
                terms++;
                logs += log((double)near[j].limit / near[j].points[i].gap) / 2;
            }
    free(near);
    double dimension = logs > 0 ? fmax(1, terms / logs) : scene->system->dimension;
    group_share(scene->group, &dimension, sizeof dimension);
    return dimension;
}
