/* A set of points, laid out for one kernel's tiles. */
#ifndef TEMPERED_KERNELS_CLOUD_H
#define TEMPERED_KERNELS_CLOUD_H

#include "base/memory.h"
#include "kernels/kernel.h"

/** Up to this dimension distances come from differences; above it, from dgemm. */
static constexpr int LOW_D_MAX = 32;

/** Rows of an array that tiles write to. */
static inline size_t gram_padded(size_t count) { return round_up(count, LANES_MAX); }

/** The same in an odd number of vectors, so that neighbouring columns fall into different cache sets. */
static inline size_t gram_stride(size_t count) {
    return round_up(count + LANES_MAX, 2 * (size_t)LANES_MAX) - LANES_MAX;
}

static inline struct span span_part(struct span span, size_t offset, size_t most) {
    return (struct span){span.cloud, span.first + offset, smaller(most, span.count - offset)};
}

/** The untyped arrays hold doubles, or floats in a rounded cloud. */
struct cloud {
    size_t count, d;
    const void *points; /**< by rows; for GEOMETRY_ANGLE, the directions of the lifted points */
    void *own_points, *lengths;
    /* Low d: */
    void *coordinates; /**< coordinate k of point i at [i + k * stride] */
    size_t stride;
    /* High d, for distances: */
    double *centre;
    void *centred, *squares; /**< centred = points - centre; squares = their squared norms */
};

/** Borrows `x`. Clouds that meet in a tile must share a centre: pass the first of them as `partner` of the others. */
struct cloud *cloud_new(const struct kernel *kernel, const double *x, size_t count, size_t d,
                        const struct cloud *partner);
void cloud_free(struct cloud *cloud);

static inline struct span cloud_span(const struct cloud *cloud) { return (struct span){cloud, 0, cloud->count}; }

/** The same of some of the rows of `x`, which it copies. */
struct cloud *cloud_of_rows(const struct kernel *kernel, const double *x, size_t d, const uint32_t *rows, size_t count,
                            const struct cloud *partner);

/** The points in single precision. They meet only those of the same `partner`, which may be `cloud`, in a tile. */
struct cloud *cloud_rounded(const struct kernel *kernel, const struct cloud *cloud, const struct cloud *partner);

/** What a cloud allocates. */
double cloud_bytes(const struct kernel_type *type, size_t count, size_t d);

#endif
