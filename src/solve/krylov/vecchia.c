#include "solve/krylov/vecchia.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "solve/krylov/neighbours.h"

/* Later rows cost more, so the rows are dealt out to the ranks in runs of this length. */
static constexpr int RUN = 192;

/* Columns that G is applied to at a time. */
static constexpr int GANG = 6;

static size_t point_of(const struct group *group, size_t row) {
    return (row / RUN * (size_t)group->size + (size_t)group->rank) * RUN + row % RUN;
}

struct builder {
    const struct vecchia *made;
    const struct scene *scene;
    double ridge, damping;
    double *block, *dampers, *row; /* for one row */
};

/* A among a point, which comes last, and its neighbours. */
static void fill_block(const struct builder *builder, const uint32_t *points, size_t order) {
    const struct scene *scene = builder->scene;
    const struct sample *train = scene->system->train;
    struct cloud *cloud = cloud_of_rows(scene->system->kernel, train->x, train->d, points, order, nullptr);
    gram_fill(scene->gram, cloud_span(cloud), cloud_span(cloud), true, builder->block, order);
    cloud_free(cloud);
    for (size_t j = 0; j < order; j++)
        builder->block[j + j * order] += builder->ridge;
}

/* Sets builder->row so that its variance under A is 1. A neighbour that all but repeats the point is not damped. */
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

static bool build_row(const struct builder *builder, size_t row, const struct neighbourhood *near) {
    const struct vecchia *made = builder->made;
    const size_t point = point_of(made->rows.group, row), order = near->count + 1;
    uint32_t *points = made->points + row * made->length;
    for (size_t j = 0; j < near->count; j++)
        points[j] = near->points[j].index;
    points[near->count] = (uint32_t)point;
    fill_block(builder, points, order);
    if (!regress(builder, order, scene_least_variance(builder->scene, point)))
        return false;
    for (size_t j = 0; j < order; j++)
        made->entries[row * made->length + j] = (float)builder->row[j];
    return true;
}

bool vecchia_start(struct vecchia *vecchia, const struct scene *scene, struct rows rows, double ridge,
                   size_t neighbours, double damping) {
    const size_t length = neighbours + 1;
    size_t own = 0;
    while (point_of(rows.group, own) < rows.n)
        own++;
    *vecchia = (struct vecchia){rows, own, length, allocate(own * length, sizeof(uint32_t)),
                                allocate(own * length, sizeof(float))};
    double *space = allocate(length * (length + 2), sizeof *space);
    const struct builder builder = {vecchia, scene, ridge, damping, space + 2 * length, space + length, space};
    bool ok = true;
    for (size_t row = 0; ok && row < own; row += RUN) {
        const size_t run = smaller(RUN, own - row);
        struct neighbourhood *near = neighbours_find(scene, point_of(rows.group, row), run, neighbours);
        for (size_t j = 0; ok && j < run; j++)
            ok = build_row(&builder, row + j, &near[j]);
        free(near);
    }
    free(space);
    return group_all(rows.group, ok);
}

void vecchia_clear(struct vecchia *vecchia) {
    free(vecchia->points);
    free(vecchia->entries);
    *vecchia = (struct vecchia){0};
}

/* Adds G'G in to out. Both hold GANG values for each point. */
static void apply_gang(const struct vecchia *vecchia, const double *restrict in, double *restrict out) {
    for (size_t row = 0; row < vecchia->own; row++) {
        const uint32_t *points = vecchia->points + row * vecchia->length;
        const float *entries = vecchia->entries + row * vecchia->length;
        double gang[GANG] = {0};
        for (size_t j = 0; j < vecchia->length; j++)
#pragma GCC unroll 6
            for (size_t c = 0; c < GANG; c++)
                gang[c] += entries[j] * in[(size_t)points[j] * GANG + c];
        for (size_t j = 0; j < vecchia->length; j++)
#pragma GCC unroll 6
            for (size_t c = 0; c < GANG; c++)
                out[(size_t)points[j] * GANG + c] += entries[j] * gang[c];
    }
}

void vecchia_apply(const struct vecchia *vecchia, const double *block, size_t width, double *out) {
    const size_t n = vecchia->rows.n;
    double *columns = allocate_doubles(n * width, "residuals"), *gangs = allocate_doubles(2 * n * GANG, "residuals");
    rows_gather(vecchia->rows, width, block, columns);
    for (size_t first = 0; first < width; first += GANG) {
        const size_t count = smaller(GANG, width - first);
        double *part = columns + first * n;
        for (size_t i = 0; i < n; i++)
            for (size_t c = 0; c < GANG; c++)
                gangs[i * GANG + c] = c < count ? part[i + c * n] : 0;
        apply_gang(vecchia, gangs, memset(gangs + n * GANG, 0, n * GANG * sizeof *gangs));
        for (size_t i = 0; i < n; i++)
            for (size_t c = 0; c < count; c++)
                part[i + c * n] = gangs[(n + i) * GANG + c];
    }
    rows_scatter_sum(vecchia->rows, width, columns, out);
    free(gangs);
    free(columns);
}

struct part_cost vecchia_cost(const struct system *system, size_t n, size_t width, size_t neighbours, int ranks) {
    const double points = (double)n, own = points / ranks, k = (double)neighbours, rate = gram_flop_rate();
    const double padded = (double)round_up(width, GANG), value = gram_seconds(system->kernel, system->train->d);
    const double search = points / 2 * ((double)system->train->d + 4) / rate + k * 1e-7;
    return (struct part_cost){
        .build = own * (search + k * k * (value + 1e-9 + k / rate) + 1e-7),
        .apply = padded * (own * k * 5e-10 + points * 6e-9),
        .bytes = sizeof(double) * (own * (k + 1) + points * ((double)width + 2 * GANG)),
    };
}
