/* Every kernel. To add one, write its file and name it here and in Makefile.am. */
#ifndef TEMPERED_KERNELS_LIST_H
#define TEMPERED_KERNELS_LIST_H

#include "kernels/kernel.h"
#include "kernels/real.h"
#include "kernels/series.h"

#define EACH_BUILT_IN_KERNEL(X) \
    X(gaussian) \
    X(laplace) \
    X(matern) \
    X(linear) \
    X(polynomial) \
    X(relu_ntk) \
    X(relu_nngp) \
    X(erf_ntk) \
    X(erf_nngp)

/* A formula cannot be had beyond double precision. */
#define EACH_KERNEL(X) EACH_BUILT_IN_KERNEL(X) X(formula)

#define KERNEL_ADDRESS(name) &VARIANT(kernel_##name),
#define DECLARE_KERNEL(name) extern const struct kernel_type VARIANT(kernel_##name);
EACH_KERNEL(DECLARE_KERNEL)

/** Replaces each squared distance by profile(distance, constants). Roots are taken two vectors ahead, where their long
 *  wait overlaps with the rest. */
INLINE void each_distance(const struct tile *tile, real (*profile)(real, const real *), const real *constants) {
    scalar *at = tile->value, *last = at + tile->rows * tile->columns - LANES;
    real now = real_sqrt(real_load(at)), next = real_sqrt(real_load(at < last ? at + LANES : last));
    for (; at + LANES < last; at += LANES) {
        const real ahead = real_sqrt(real_load(at + LANES + LANES));
        real_store(at, profile(now, constants));
        now = next;
        next = ahead;
    }
    real_store(at, profile(now, constants));
    real_store(last, profile(next, constants));
}

#define PARAM_BANDWIDTH {"bandwidth", PARAM_POSITIVE, .help = "the length scale h", .fallback = "1"}

#endif
