/* From points to rows of a matrix in a system's precision: their features, or their kernel values at some anchors. */
#ifndef TEMPERED_SOLVE_EXTENDED_MAP_H
#define TEMPERED_SOLVE_EXTENDED_MAP_H

#include "solve/extended/polynomials.h"

struct map {
    const struct system *system;
    const struct arithmetic *arithmetic;
    size_t size;      /**< of a number */
    bool by_features; /**< and not by the system's kernel */
    struct polynomials polynomials;
    struct block weights; /**< of random features */
};

struct map map_start(const struct system *system, bool by_features);
void map_clear(const struct map *map);

/* Free the `values` of each block that these return. */

struct block map_block(const struct map *map, size_t rows, size_t columns, struct operand values);
struct block map_zeros(const struct map *map, size_t rows, size_t columns);

/** One column of one value. */
struct block map_constant(const struct map *map, size_t rows, double value);

/** The points' features, or the points as the kernel takes them. */
struct block map_embed(const struct map *map, const double *x, size_t count);

/** The same if `anchors` is nullptr, and otherwise the kernel between the points and those embedded ones. */
struct block map_rows(const struct map *map, const struct block *anchors, const double *x, size_t count);

/** From rows of weights on the leading anchors to those that predict: a copy, or with features the quicker weights on
 *  those, which need no anchors. */
struct block map_weights(const struct map *map, struct block weights, struct block anchors);

/** The kernel between embedded points. If the two are the same, at least its lower triangle. */
void map_kernel(const struct map *map, struct block out, struct block rows, struct block columns);

/** sqrt k(x, x) for embedded points. The caller frees them. */
double *map_lengths(const struct map *map, struct block points);

/** The error of a kernel value or of a product of features, relative to the lengths, if it were in double precision. */
double map_rounding(const struct map *map);

/** The points whose rows are held at a time, if those have so many columns. */
size_t map_panel(double columns);

#endif
