/* A set of points, laid out for one kernel's tiles. */
#ifndef TEMPERED_KERNELS_CLOUD_H
#define TEMPERED_KERNELS_CLOUD_H

#include "kernels/kernel.h"

/** Up to this dimension distances come from differences; above it, from dgemm. */
enum { LOW_D_MAX = 32 };

struct cloud {
    size_t count, d;
    const double *points; /**< by rows; for GEOMETRY_ANGLE, the directions of the lifted points */
    double *directions, *lengths;
    /* Low d: */
    double *coordinates; /**< coordinate k of point i at [i + k * stride] */
    size_t stride;
    /* High d, for distances: */
    double *centre, *centred, *squares; /**< centred = points - centre; squares = their squared norms */
};

/** Borrows `x`. Clouds that meet in a tile must share a centre: pass the first of them as `partner` of the others. */
struct cloud *cloud_new(const struct kernel *kernel, const double *x, size_t count, size_t d,
                        const struct cloud *partner);
void cloud_free(struct cloud *cloud);

/** What a cloud allocates. */
double cloud_bytes(const struct kernel_type *type, size_t count, size_t d);

#endif
