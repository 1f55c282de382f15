/* A factor V of low rank with V V' close to K, from K's columns at a few of the points (Nystrom's). */
#ifndef TEMPERED_SOLVE_KRYLOV_LANDMARKS_H
#define TEMPERED_SOLVE_KRYLOV_LANDMARKS_H

#include "solve/krylov/scene.h"

struct landmarks {
    size_t rank, candidates; /**< they are among the first so many points */
    bool *chosen;            /**< for each of those */
    struct cloud *cloud;
    double *factor; /**< Cholesky's, of their Gram matrix */
};

/** Collective. Takes up to `most`, and fewer if those leave no candidate a variance above `enough`. */
struct landmarks landmarks_choose(const struct scene *scene, size_t n, size_t most, double enough);
void landmarks_clear(struct landmarks *landmarks);

static inline bool is_landmark(const struct landmarks *landmarks, size_t point) {
    return point < landmarks->candidates && landmarks->chosen[point];
}

/** The rows of V for `count` points from `first` on, one after the other. */
void landmarks_rows(const struct landmarks *landmarks, const struct scene *scene, size_t first, size_t count,
                    double *out);

#endif
