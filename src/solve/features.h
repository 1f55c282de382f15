/* The finitely many functions that a method fits with, or that a kernel spans. */
#ifndef TEMPERED_SOLVE_FEATURES_H
#define TEMPERED_SOLVE_FEATURES_H

#include "kernels/wide/arithmetic.h"

enum features_kind {
    FEATURES_NONE,       /**< only the kernel's own columns span them */
    FEATURES_POINTS,     /**< the coordinates */
    FEATURES_POLYNOMIAL, /**< up to `degree`, and orthonormal on the data's source */
    FEATURES_RANDOM,     /**< gain phi(weights . (x, 1)) */
};

struct features {
    enum features_kind kind;
    double count; /**< infinite for most kernels */
    /* Unless they are random or infinitely many, they span the same as the kernel (offset + x.z)^degree. */
    size_t degree;
    double offset;
    /* If they are random: */
    enum activation_code activation;
    double gain, length;   /**< the latter is that over which a feature changes */
    const double *weights; /**< count x (d + 1), by rows */
};

#endif
