/* Which solver gets which fits of a system, by the cost model. */
#ifndef TEMPERED_SOLVE_ALLOTMENT_H
#define TEMPERED_SOLVE_ALLOTMENT_H

#include "solve/choice.h"

/** Some of a system's fits, on as many points as they need, without labels. It points into itself. */
struct part {
    struct system system;
    struct sample train;
};

void part_outline(struct part *part, const struct system *system, const struct fit *fits, size_t count);

struct allotment {
    const struct system *system;
    struct choice choice;
    int ranks;
    const struct solver **solvers; /**< for each fit; NULL once it is done with */
    struct fit *chosen;
};

struct allotment allot(const struct system *system, struct choice choice, int ranks);
void allotment_clear(struct allotment *allotment);

struct cost allotment_cost(struct allotment *allotment);

/** Lists a solver's fits in `chosen`, and returns their number. Their tags become their indices in the system. */
size_t allotment_choose(struct allotment *allotment, const struct solver *solver);

/** Who would get a fit after `solver`, or NULL, and the seconds that this group's ranks would spend on it. */
const struct solver *allotment_successor(const struct allotment *allotment, const struct solver *solver,
                                         const struct fit *fit, double *seconds);

bool allotment_holds_dense(const struct allotment *allotment, const struct fit *fit);

#endif
