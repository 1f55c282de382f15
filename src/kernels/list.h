/* Every kernel. To add one, write its file and name it here and in Makefile.am. */
#ifndef TEMPERED_KERNELS_LIST_H
#define TEMPERED_KERNELS_LIST_H

#include "kernels/kernel.h"
#include "kernels/real.h"
#include "kernels/series.h"

#define EACH_KERNEL(X) \
    X(gaussian) \
    X(laplace) \
    X(matern) \
    X(linear) \
    X(polynomial) \
    X(relu_ntk) \
    X(relu_nngp) \
    X(erf_ntk) \
    X(erf_nngp) \
    X(formula)

#define DECLARE_KERNEL(name) extern const struct kernel_type VARIANT(kernel_##name);
EACH_KERNEL(DECLARE_KERNEL)

#define PARAM_BANDWIDTH \
    { "bandwidth", PARAM_POSITIVE, .help = "the length scale h", .fallback = "1" }

#endif
