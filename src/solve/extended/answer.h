/* What the two sides of the extended solver share: solutions on their way to the receiver. */
#ifndef TEMPERED_SOLVE_EXTENDED_ANSWER_H
#define TEMPERED_SOLVE_EXTENDED_ANSWER_H

#include "solve/extended/slabs.h"

struct engine {
    struct map map;
    const struct group *group;
    struct receiver receiver;
    bool *delivered; /**< for each of the system's fits, on every rank */
};

/** Right-hand sides: the system's labels, and then probes. */
static inline size_t answer_width(const struct system *system) { return system->width + PROBES; }

struct answer {
    struct solution solution;
    struct block weights; /**< a row for each right-hand side, on the leading columns of the points' rows */
    double *predictions;
};

/** With status RECORD_UNRESOLVED, and without arrays. */
struct solution answer_failure(const struct system *system, const struct fit *fit);

/** Takes over the weights. */
struct answer answer_start(const struct system *system, const struct fit *fit, struct block weights);
void answer_clear(struct answer *answer);

/** A system of equations, and its solutions. All but `lengths` have a row for each right-hand side. */
struct equations {
    const double *lengths;
    struct block labels, solved;
    struct block residuals; /**< in the audited columns */
};

/** Collective. Sets the solution's errors, and returns whether it is sound. */
bool answer_audit(const struct engine *engine, struct equations equations, struct solution *solution);

/** Collective. Passes this rank's test points as map_rows gives them, in as many calls on each rank. */
void answer_each_test(const struct engine *engine, const struct block *anchors,
                      void (*visit)(void *context, struct block rows, size_t first), void *context);

/** Collective. Predicts with weights as map_weights gives them, gives the solutions to the receiver, and clears the
 * answers. */
void answer_deliver(const struct engine *engine, const struct block *anchors, struct answer *answers, size_t count);

#endif
