/* Which ranks are idle, and which of them make the best group: whole nodes, or else as few nodes as can be. */
#ifndef TEMPERED_SWEEP_ROSTER_H
#define TEMPERED_SWEEP_ROSTER_H

struct roster;

/** `nodes` names each rank's node by a number below `ranks`. All are idle at first. */
struct roster *roster_new(const int *nodes, int ranks);
void roster_free(struct roster *roster);

int roster_idle(const struct roster *roster);

/** `count` is at most the number of idle ranks. The members of one node come together. */
void roster_take(struct roster *roster, int count, int *members);
void roster_release(struct roster *roster, int count, const int *members);

#endif
