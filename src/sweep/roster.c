#include "sweep/roster.h"

#include <stdlib.h>

#include "base/memory.h"

/* Its idle ranks make a list. */
struct node {
    int idle, first;
};

struct roster {
    int idle, node_count;
    struct node *nodes;
    struct seat {
        int node, next;
    } *seats; /* for each rank */
};

struct roster *roster_new(const int *nodes, int ranks) {
    struct roster *roster = allocate(1, sizeof *roster);
    roster->nodes = allocate((size_t)ranks, sizeof *roster->nodes);
    roster->seats = allocate((size_t)ranks, sizeof *roster->seats);
    int *numbers = allocate((size_t)ranks, sizeof *numbers); /* from 1 */
    for (int rank = 0; rank < ranks; rank++) {
        if (!numbers[nodes[rank]])
            numbers[nodes[rank]] = ++roster->node_count;
        roster->seats[rank].node = numbers[nodes[rank]] - 1;
    }
    free(numbers);
    for (int rank = ranks - 1; rank >= 0; rank--)
        roster_release(roster, 1, &rank);
    return roster;
}

void roster_free(struct roster *roster) {
    free(roster->seats);
    free(roster->nodes);
    free(roster);
}

int roster_idle(const struct roster *roster) { return roster->idle; }

/* The tightest fit, which keeps other nodes whole; or if none has room, the one with the most. */
static struct node *best_node(const struct roster *roster, int count) {
    struct node *best = roster->nodes;
    for (struct node *node = best + 1; best->idle != count && node < roster->nodes + roster->node_count; node++)
        if (best->idle < count ? node->idle > best->idle : node->idle >= count && node->idle < best->idle)
            best = node;
    return best;
}

void roster_take(struct roster *roster, int count, int *members) {
    roster->idle -= count;
    for (int taken = 0; taken < count;)
        for (struct node *node = best_node(roster, count - taken); node->idle > 0 && taken < count; node->idle--) {
            members[taken++] = node->first;
            node->first = roster->seats[node->first].next;
        }
}

void roster_release(struct roster *roster, int count, const int *members) {
    roster->idle += count;
    for (int i = count - 1; i >= 0; i--) {
        struct seat *seat = &roster->seats[members[i]];
        struct node *node = &roster->nodes[seat->node];
        seat->next = node->first;
        *node = (struct node){node->idle + 1, members[i]};
    }
}
