/* How far the solves for one fit have come, kept so that a later run can go on from there on any number of ranks: a log
 * of what the finished blocks of columns gave, and the weights of the block in hand. All functions are collective. */
#ifndef TEMPERED_SOLVE_KRYLOV_CHECKPOINT_H
#define TEMPERED_SOLVE_KRYLOV_CHECKPOINT_H

#include "solve/krylov/cg.h"

/** Something that a block sets, the same on every rank. Its size is a multiple of a double's. */
struct piece {
    void *bytes;
    size_t size;
};

/** For `width` columns of the labels and, if `exact`, for the solves that integrate the noise. */
struct checkpoint *checkpoint_new(struct equations *equations, size_t width, bool exact);

/** If the fit is `solved` but leaves no result behind, a later run finds its log whole. */
void checkpoint_free(struct checkpoint *checkpoint, bool solved);

/** Sets the pieces, and returns true, if an earlier run finished the next block. */
bool checkpoint_recall(struct checkpoint *checkpoint, const struct piece *pieces, size_t count);

/** Logs a block that this run has finished. */
void checkpoint_note(struct checkpoint *checkpoint, const struct piece *pieces, size_t count);

/** Sets the weights and iterations, if an earlier run began this block. */
void checkpoint_resume(struct checkpoint *checkpoint, struct cg *cg);

/** After an iteration: tells the watcher of the residual, and saves the state if that is due. */
void checkpoint_pass(struct checkpoint *checkpoint, const struct cg *cg);

#endif
