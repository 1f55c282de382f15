/* The weights of a long solve, kept so that a later run can go on from them on any number of ranks. */
#ifndef TEMPERED_SOLVE_KRYLOV_CHECKPOINT_H
#define TEMPERED_SOLVE_KRYLOV_CHECKPOINT_H

#include "solve/krylov/cg.h"

struct checkpoint {
    const struct equations *equations;
    struct cg *cg;
    uint64_t key;
    double saved, due;
};

/** Collective. If a state was saved for these very equations, sets the weights and iterations from it. */
struct checkpoint checkpoint_resume(const struct equations *equations, struct cg *cg);

/** Collective. Tells the watcher of the residual, and saves the state if that is due. */
void checkpoint_pass(struct checkpoint *checkpoint);

#endif
