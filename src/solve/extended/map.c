#include "solve/extended/map.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sums.h"

/* The error of a function in multiple precision. */
#define MULTI_ULPS 4

struct map map_start(const struct system *system, bool by_features) {
    const struct features *features = &system->features;
    const size_t d = system->train->d;
    struct map map = {system, arithmetic_of(system->bits), arithmetic_size(system->bits), .by_features = by_features};
    if (by_features && features->kind == FEATURES_POLYNOMIAL)
        map.polynomials = polynomials_of(system);
    if (features->kind == FEATURES_RANDOM)
        map.weights = map_block(&map, d + 1, (size_t)features->count, plain(features->weights, d + 1));
    return map;
}

void map_clear(const struct map *map) {
    polynomials_clear(&map->polynomials);
    free(map->weights.values);
}

struct block map_block(const struct map *map, size_t rows, size_t columns, struct operand values) {
    const struct block block = block_new(map->size, rows, columns);
    map->arithmetic->widen(block, values);
    return block;
}

struct block map_zeros(const struct map *map, size_t rows, size_t columns) {
    return block_zero(block_new(map->size, rows, columns));
}

struct block map_constant(const struct map *map, size_t rows, double value) {
    return map_block(map, rows, 1, flipped(&value, 0));
}

/* The first d columns of `points` become their lifted directions, with the lengths after them. */
static void lift_points(const struct map *map, struct block points, size_t d) {
    const struct kernel *kernel = map->system->kernel;
    const struct lift lift = kernel->type->lift(kernel);
    const struct block scale = map_constant(map, points.rows, lift.scale);
    map->arithmetic->scale(block_columns(points, 0, d), scale);
    map->arithmetic->widen(block_columns(points, d, 1), flipped(&lift.extra, 0));
    map->arithmetic->normalise(block_columns(points, 0, d + 1), block_columns(points, d + 1, 1));
    free(scale.values);
}

/* Consumes the points, whose d coordinates are followed by 1. */
static struct block features_of(const struct map *map, struct block points, size_t d) {
    const struct features *features = &map->system->features;
    const struct arithmetic *arithmetic = map->arithmetic;
    const struct block out = block_new(map->size, points.rows, (size_t)features->count);
    if (features->kind == FEATURES_RANDOM) {
        /* In one product, the 1 would swamp tiny coordinates. */
        arithmetic->multiply(block_zero(out), 1, block_columns(points, 0, d), block_rows(map->weights, 0, d));
        arithmetic->multiply(out, 1, block_columns(points, d, 1), block_rows(map->weights, d, 1));
        arithmetic->activate(out, features->activation, features->gain);
    } else {
        for (size_t k = 0; k < d; k++)
            arithmetic->add(block_columns(points, k, 1), -map->polynomials.centre[k], block_columns(points, d, 1));
        arithmetic->polynomials(out, points, map->polynomials.steps, map->polynomials.radial);
    }
    free(points.values);
    return out;
}

struct block map_embed(const struct map *map, const double *x, size_t count) {
    const struct system *system = map->system;
    const size_t d = system->train->d;
    const struct block points = block_new(map->size, count, d + 2), coordinates = block_columns(points, 0, d);
    map->arithmetic->widen(coordinates, flipped(x, d));
    if (system->unit_d && system->bits > BITS_DOUBLE)
        map->arithmetic->normalise(block_columns(points, 0, system->unit_d), block_columns(points, d, 1));
    map->arithmetic->widen(block_columns(points, d, 1), flipped(&(double){1}, 0));
    if (map->by_features)
        return system->features.kind == FEATURES_POINTS ? coordinates : features_of(map, points, d);
    if (system->kernel->type->geometry != GEOMETRY_ANGLE)
        return coordinates;
    lift_points(map, points, d);
    return points;
}

void map_kernel(const struct map *map, struct block out, struct block rows, struct block columns) {
    if (!map->by_features)
        map->arithmetic->kernel(map->system->kernel, out, rows, columns);
    else if (rows.values == columns.values && rows.rows == columns.rows)
        map->arithmetic->add_square(block_zero(out), 1, rows);
    else
        map->arithmetic->multiply(block_zero(out), 1, rows, block_flipped(columns));
}

struct block map_rows(const struct map *map, const struct block *anchors, const double *x, size_t count) {
    const struct block points = map_embed(map, x, count);
    if (!anchors)
        return points;
    const struct block rows = block_new(map->size, count, anchors->rows);
    map_kernel(map, rows, points, *anchors);
    free(points.values);
    return rows;
}

struct block map_weights(const struct map *map, struct block weights, struct block anchors) {
    if (!map->by_features)
        return block_copy(block_new(map->size, weights.rows, weights.columns), weights);
    const struct block on_features = map_zeros(map, weights.rows, anchors.columns);
    map->arithmetic->multiply(on_features, 1, weights, block_rows(anchors, 0, weights.columns));
    return on_features;
}

double *map_lengths(const struct map *map, struct block points) {
    const struct block squares = map_zeros(map, points.rows, 1);
    if (map->by_features)
        map->arithmetic->add_squares(squares, points, nullptr);
    for (size_t i = 0; !map->by_features && i < points.rows; i++)
        map_kernel(map, block_rows(squares, i, 1), block_rows(points, i, 1), block_rows(points, i, 1));
    double *lengths = allocate_doubles(points.rows, "the kernel's diagonal");
    map->arithmetic->narrow(lengths, points.rows, squares, 0);
    for (size_t i = 0; i < points.rows; i++)
        lengths[i] = sqrt(lengths[i]);
    free(squares.values);
    return lengths;
}

/* A cosine keeps the whole error of its argument. */
static double cosine_stages(const struct system *system) {
    const struct sample *train = system->train, *test = system->test;
    const double most =
        fmax(largest_size(train->x, train->count * train->d), largest_size(test->x, test->count * test->d));
    return most * sqrt((double)train->d) / system->features.length;
}

double map_rounding(const struct map *map) {
    const struct system *system = map->system;
    const struct features *features = &system->features;
    const double stages = !map->by_features                            ? kernel_stages(system->kernel)
                          : features->kind != FEATURES_RANDOM          ? 1 + sqrt((double)features->degree)
                          : features->activation == ACTIVATION_FOURIER ? 2 + cosine_stages(system)
                                                                       : 2;
    return DBL_EPSILON / 2 * stages * (system->bits >= BITS_MULTI ? MULTI_ULPS : 1);
}

size_t map_panel(double columns) { return (size_t)fmax(1, fmin(12, 1.5e5 / (columns + 1))) * 32; }
