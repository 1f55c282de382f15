/* At which stage each fit of a system starts, by the cost model. */
#ifndef TEMPERED_SOLVE_ALLOTMENT_H
#define TEMPERED_SOLVE_ALLOTMENT_H

#include "solve/stage.h"

struct allotment {
    const struct system *system;
    struct choice choice;
    int ranks;
    enum stage *stages; /**< for each fit */
    struct fit *chosen;
};

struct allotment allot(const struct system *system, struct choice choice, int ranks);
void allotment_clear(struct allotment *allotment);

/** With `foresee` it moves fits on to the precision that they are expected to need, and counts all their stages. */
struct cost allotment_cost(struct allotment *allotment, bool foresee);

/** Lists a stage's fits in `chosen`, and returns their number. Their tags become their indices in the system. */
size_t allotment_choose(struct allotment *allotment, enum stage stage);

#endif
