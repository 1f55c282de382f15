/* Blocks of kernel values between two clouds, computed in tiles that stay in cache. */
#ifndef TEMPERED_KERNELS_GRAM_H
#define TEMPERED_KERNELS_GRAM_H

#include "kernels/cloud.h"

/** A kernel and the scratch space for one tile. */
struct gram {
    struct kernel kernel; /**< with the code's own type */
    const struct vector_code *code;
    size_t tile_rows, tile_columns;
    struct tile tile;
};

/** Whether the kernel can be had in single precision. */
bool gram_has_single(const struct kernel *kernel);

/** In single precision it takes rounded clouds, and does not serve gram_diagonal or a linear kernel. */
struct gram *gram_new(const struct kernel *kernel, const struct vector_code *code, const struct cloud *cloud);
void gram_free(struct gram *gram);

/** out[i + j * stride] = k(rows[i], columns[j]), in the gram's precision. With `lower`, values above the diagonal may
 * be left unwritten. */
void gram_fill(struct gram *gram, struct span rows, struct span columns, bool lower, void *out, size_t stride);

/** k(x, x) for each point. */
void gram_diagonal(struct gram *gram, const struct cloud *cloud, double *out);

/** Weights on the first `count` points of a span, in `width` columns, and where their kernel sums go. */
struct expansion {
    size_t count, width;
    const double *weights; /**< count x width, by columns */
    double *sums;          /**< gram_padded(queries) x width, by columns */
};

/** Sets sums[i, c] to the sum over j of k(queries[i], basis[j]) weights[j, c], evaluating each kernel value once
 *  for all expansions. With several `shares`, sums only this `share` of the basis. */
void gram_expand(struct gram *gram, struct span queries, struct span basis, const struct expansion *expansions,
                 size_t count, size_t share, size_t shares);

/** For vector_code's `symmetric`, which sets `sums` to one share of K weights, where K is the Gram matrix. */
struct symmetric {
    struct span points;  /**< from 0 */
    size_t width, depth; /**< the weights are 0 from row `depth` on */
    size_t reach;        /**< the sums are wanted only before this row */
    const double *weights;
    double *sums; /**< both are points.count x width, by columns */
    size_t share, shares;
    /** The first product leaves up to store_room kernel values here for the later ones. */
    void *store;
    size_t store_room;
    bool stored;
};

/** Whether gram_expand does without the kernel values. */
bool gram_expands_linearly(const struct kernel *kernel, size_t d);

/** Estimates for one kernel value on one core. */
double gram_seconds(const struct kernel *kernel, size_t d);
double gram_single_seconds(const struct kernel *kernel, size_t d);

/** An estimate of one core's dgemm rate, in operations a second. */
double gram_flop_rate(void);

#endif
