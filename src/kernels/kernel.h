/* Kernels, and the vector code that evaluates them a tile at a time.
 * Everything that includes real.h is compiled once for each instruction set and precision. */
#ifndef TEMPERED_KERNELS_KERNEL_H
#define TEMPERED_KERNELS_KERNEL_H

#include <stdint.h>

#include "base/param.h"

/** The lanes of the widest vector. Arrays are padded to it, whichever code runs. */
static constexpr int LANES_MAX = 16;

/** What a kernel is told about each pair of points x, z. */
enum geometry {
    GEOMETRY_DISTANCE, /**< value = |x - z|^2 */
    GEOMETRY_DOT,      /**< value = x.z */
    GEOMETRY_BOTH,     /**< value = |x - z|^2, second = x.z */
    GEOMETRY_ANGLE,    /**< for the directions u, v of the lifted points: value = |u - v|^2, second = |u + v|^2 */
};

/** Planes of `rows` x `columns` numbers of the code's precision, by columns.
 *  The kernel replaces `value`, and may overwrite the rest. */
struct tile {
    size_t rows, columns; /**< rows is a multiple of the code's lanes */
    void *value, *second, *spare;
    void *row_lengths, *column_lengths; /**< of the lifted points; row_lengths has room for twice the rows */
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
    void *memo; /**< the type's memo_bytes, which a gram provides and zeroes */
};

/** For the cost model, how quickly the kernel's spectrum falls. */
struct texture {
    double cusp;   /**< the power of the distance in its roughest term; infinite if it has none */
    double length; /**< over which it changes */
    double degree; /**< as a polynomial; otherwise infinite */
};

struct series;

struct kernel_type {
    const char *name;
    const char *help;
    const struct param *params;
    enum geometry geometry;
    bool linear;    /**< it is x.z */
    bool antipodal; /**< it is rough between opposite points as well as near ones */
    void (*evaluate)(const struct kernel *kernel, const struct tile *tile);
    /** Optional, for a kernel that is never 0: the same for its logarithm, in double precision. */
    void (*logarithm)(const struct kernel *kernel, const struct tile *tile);
    struct lift (*lift)(const struct kernel *kernel);
    /** Optional: how many times over a value is rounded and takes its time; 1 if absent. */
    double (*stages)(const struct kernel *kernel);
    /** Optional, for a kernel whose accuracy is not known beforehand: the size of the rounding error in its value. */
    double (*rounding)(const struct kernel *kernel, double r, double dot);
    /** Optional: its power series on the sphere. Without one, its spectrum is known only as far as quadrature sees. */
    void (*series)(const struct kernel *kernel, struct series *series);
    /** Optional, in single precision: whether it can stand for this kernel. */
    bool (*serves)(const struct kernel *kernel);
    size_t memo_bytes;
    /** Optional: as for laplace with h = 1 if absent. */
    struct texture (*texture)(const struct kernel *kernel);
    double nanoseconds; /**< per value and stage, with four lanes */
};

static inline double kernel_stages(const struct kernel *kernel) {
    return kernel->type->stages ? kernel->type->stages(kernel) : 1;
}

/** The same kernel in another build's list, or itself if the lists lack it. */
const struct kernel_type *kernel_type_among(const struct kernel_type *const *kernels, const struct kernel_type *type);

struct arithmetic;
struct gram;
struct symmetric;

/** Points first, first + 1, ... of a cloud. */
struct span {
    const struct cloud *cloud;
    size_t first, count;
};

/** Columns of numbers of the code's precision. */
struct sheaf {
    void *values;
    size_t stride;
};

struct candidate {
    float gap; /**< the squared distance */
    uint32_t index;
};

/** For each row of a run of tiles: the largest logarithm of a weight so far, and with weights relative to that, their
 * sum and that of their squares. `shrinks` is what the last tile multiplied the earlier weights by. */
struct balance {
    double *peaks, *totals, *squares, *shrinks;
};

/** A peak starts at minus this, and an infinite weight counts as this. */
static constexpr double PEAK_MAX = 1e300;

struct vector_code {
    const char *name;
    size_t lanes, scalar_size;
    const struct vector_code *single;                      /**< the same instructions in single precision */
    const struct arithmetic *arithmetic, *pair_arithmetic; /**< and in double and double-double, on blocks */
    const struct kernel_type *const *kernels;              /**< ends with nullptr */
    /** Sets the tile's size and the kernel's geometry. Its rows past rows.count hold values of no meaning. */
    void (*measure)(const struct kernel *kernel, struct span rows, struct span columns, struct tile *tile);
    /** Lists the rows of a measured tile that are nearer to a column than `limit`, and returns their number. */
    size_t (*sift)(const struct kernel *kernel, const struct tile *tile, size_t column, float limit,
                   struct candidate *out);
    /** out += (the first `depth` columns of tile->value) weights. Both have `width` columns; those of `out`
     *  are padded like the tile's. */
    void (*multiply)(const struct tile *tile, size_t depth, struct sheaf weights, struct sheaf out, size_t width);
    void (*symmetric)(struct gram *gram, struct symmetric *product);
    /* In double precision: */
    /** Replaces a tile's values by `factor` times their logarithms. */
    void (*take_logarithms)(const struct tile *tile, double factor);
    /** Replaces those by weights. A NaN among them reaches the totals. */
    void (*weigh)(const struct tile *tile, struct balance balance);
};

extern const struct vector_code vector_code_portable, vector_code_avx2, vector_code_avx512;

/** The code that this processor can run, fastest first, ending with nullptr. */
const struct vector_code *const *vector_codes(void);

/** The fastest, unless the environment's TEMPERED_VECTOR names another of them. */
const struct vector_code *vector_code(void);

/** From now on vector_code has at most so many lanes. */
void vector_code_limit(size_t lanes);

#endif
