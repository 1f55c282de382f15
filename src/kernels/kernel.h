/* Kernels, and the vector code that evaluates them a tile at a time.
 * Everything that includes real.h is compiled once for each instruction set. */
#ifndef TEMPERED_KERNELS_KERNEL_H
#define TEMPERED_KERNELS_KERNEL_H

#include "base/param.h"

/** The lanes of the widest vector. Tiles are padded to it, whichever code runs. */
enum { LANES_MAX = 8 };

/** What a kernel is told about each pair of points x, z. */
enum geometry {
    GEOMETRY_DISTANCE, /**< value = |x - z|^2 */
    GEOMETRY_DOT,      /**< value = x.z */
    GEOMETRY_BOTH,     /**< value = |x - z|^2, second = x.z */
    GEOMETRY_ANGLE,    /**< for the directions u, v of the lifted points: value = |u - v|^2, second = |u + v|^2 */
};

/** Planes of `rows` x `columns` numbers, by columns. The kernel replaces `value`, and may overwrite the rest. */
struct tile {
    size_t rows, columns; /**< rows is a multiple of LANES_MAX */
    double *value, *second, *spare;
    double *row_lengths, *column_lengths; /**< of the lifted points; row_lengths has room for twice the rows */
};

/** GEOMETRY_ANGLE lifts x to (scale x, extra). */
struct lift {
    double scale, extra;
};

struct kernel {
    const struct kernel_type *type;
    double params[PARAMS_MAX];     /**< follows type->params */
    const struct formula *formula; /**< its PARAM_FUNCTION, if it has one */
    double n, d;
};

struct series;

struct kernel_type {
    const char *name;
    const char *help;
    const struct param *params;
    enum geometry geometry;
    bool linear; /**< it is x.z */
    void (*evaluate)(const struct kernel *kernel, const struct tile *tile);
    struct lift (*lift)(const struct kernel *kernel);
    /** Optional: how many times over a value is rounded and takes its time; 1 if absent. */
    double (*stages)(const struct kernel *kernel);
    /** Optional, for a kernel whose accuracy is not known beforehand: the size of the rounding error in its value. */
    double (*rounding)(const struct kernel *kernel, double r, double dot);
    /** Optional: its power series on the sphere. Without one, its spectrum is known only as far as quadrature sees. */
    void (*series)(const struct kernel *kernel, struct series *series);
    double nanoseconds; /**< per value and stage, with four lanes */
};

static inline double kernel_stages(const struct kernel *kernel) {
    return kernel->type->stages ? kernel->type->stages(kernel) : 1;
}

/** Pairs of points for vector_code's `distances` and `dots`. Coordinate k of row i is rows[i + k * stride],
 *  readable up to the tile's padding; that of column j is columns[j * d + k]. */
struct pairs {
    size_t d, stride;
    const double *rows, *columns;
};

struct vector_code {
    const char *name;
    size_t lanes;
    const struct kernel_type *const *kernels; /**< ends with NULL */
    void (*distances)(const struct pairs *pairs, const struct tile *tile, double *plane);
    void (*dots)(const struct pairs *pairs, const struct tile *tile, double *plane);
    /** out += (the first `depth` columns of tile->value) weights. Both have `width` columns; those of `out`
     *  are aligned and padded like the tile's. */
    void (*multiply)(const struct tile *tile, size_t depth, const double *weights, size_t weight_stride, size_t width,
                     double *out, size_t out_stride);
};

/** The code that this processor can run, fastest first, ending with NULL. */
const struct vector_code *const *vector_codes(void);

/** The fastest, unless the environment's TEMPERED_VECTOR names another of them. */
const struct vector_code *vector_code(void);

#endif
