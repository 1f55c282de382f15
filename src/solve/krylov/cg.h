/* Preconditioned block conjugate gradients for (K + ridge I) weights = labels. Products run in single precision for as
 * long as that helps, and a residual in double precision always has the last word. */
#ifndef TEMPERED_SOLVE_KRYLOV_CG_H
#define TEMPERED_SOLVE_KRYLOV_CG_H

#include "solve/krylov/gauge.h"
#include "solve/krylov/preconditioner.h"
#include "solve/krylov/product.h"

/** A block has at most so many columns. */
static constexpr int CG_WIDTH_MAX = 64;

/** What the solves for one fit share. */
struct equations {
    const struct scene *scene;
    struct rows rows;
    double ridge;
    double rounding; /**< scene_rounding */
    const struct preconditioner *preconditioner;
    struct product exact, quick;
    bool uses_quick, used_quick;
    double exact_store_bytes; /**< that `exact` gets once `quick` is given up */
    double patience;          /**< the iterations after which another solver would have been quicker */
    struct watcher watcher;
    struct checkpoint *checkpoint;
};

struct cg {
    const double *labels; /**< a block of gauge.width columns */
    struct gauge gauge;
    /** On entry, 0 or a guess for the first column on the first `guessed` points. */
    double *weights;
    size_t guessed;
    /* Set by cg_solve: */
    size_t iterations;
    double *predictions; /**< as for gauge_see_predictions, unless the role is ROLE_WEIGHTS */
};

/** Borrows the block of labels. Collective. */
struct cg cg_start(const struct equations *equations, const double *labels, size_t width, const double *const *targets);
void cg_clear(struct cg *cg);

/** Collective. */
enum record_status cg_solve(struct equations *equations, struct cg *cg);

#endif
