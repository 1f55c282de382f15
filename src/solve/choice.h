/* Solving a system with the solvers that suit its fits, and with the next stage if one falls short. */
#ifndef TEMPERED_SOLVE_CHOICE_H
#define TEMPERED_SOLVE_CHOICE_H

#include "solve/stage.h"

/** Called on the group's leader. */
struct client {
    /** Gets a solution, and the core-seconds that its fit has taken so far. Returns false to ask for a better one;
     *  if there can be none, the same comes again with the obstacle. */
    bool (*take)(void *context, const struct solution *solution, double seconds, enum reason obstacle);
    void (*rest)(void *context); /**< long work may follow */
    /** For a fit whose next stage needs a larger group. */
    void (*hand_back)(void *context, const struct fit *fit, enum stage stage);
    void *context;
    struct watcher watcher;
};

/** Its solver is the last that one of the largest fits is expected to reach. */
struct cost choice_cost(const struct system *system, struct choice choice, int ranks);

/** Collective. */
void choice_solve(const struct system *system, struct choice choice, const struct group *group, struct client client);

#endif
