/* The points of a system, laid out for its kernel, and sums over them that a group forms together. */
#ifndef TEMPERED_SOLVE_KRYLOV_SCENE_H
#define TEMPERED_SOLVE_KRYLOV_SCENE_H

#include "solve/krylov/rows.h"
#include "solve/rounding.h"

struct scene {
    const struct system *system;
    const struct group *group;
    struct cloud *train, *test;
    struct gram *gram;
    double *lengths; /**< sqrt k(x, x) for each training point */
    /* In single precision if the kernel can be had so, and otherwise the same as above: */
    struct cloud *quick_train;
    struct gram *quick_gram;
};

/** The linear kernel's products need no kernel values, and so gain nothing from it. */
static inline bool scene_has_single(const struct kernel *kernel) {
    return gram_has_single(kernel) && !kernel->type->linear;
}

struct scene *scene_new(const struct system *system, const struct group *group);
void scene_free(struct scene *scene);

double scene_bytes(const struct system *system);

/** Collective. k(queries, X) block, in columns of gram_padded(queries.count) on every rank. The caller frees it. */
double *scene_expand(const struct scene *scene, struct span queries, struct rows rows, const double *block,
                     size_t width);

/** What rounded kernel values add to the residual, for weights whose rows_sizes with scene->lengths is 1. */
double scene_rounding(const struct scene *scene, size_t n);

/** A variance at the point that is below this is rounding. */
double scene_least_variance(const struct scene *scene, size_t point);

/** Of a preconditioner, or a part of one. */
struct part_cost {
    double build, apply; /**< seconds */
    double bytes;
};

#endif
