/* The order in which batches go out, and the group sizes that let all ranks finish together. */
#ifndef TEMPERED_SWEEP_SCHEDULE_H
#define TEMPERED_SWEEP_SCHEDULE_H

#include "sweep/plan.h"

/** The plan's core-seconds. */
double schedule_work(const struct plan *plan);

/** The share of the ranks' time that an arranged plan uses. */
double schedule_busy(const struct plan *plan);

/** Sorts the batches and sets plan->seconds. With `widen`, first gives larger groups to batches that would end late. */
void schedule_arrange(struct plan *plan, bool widen);

/** The batches of an arranged plan that have not gone out yet. */
struct backlog;

struct backlog *backlog_new(const struct plan *plan);
void backlog_free(struct backlog *backlog);

/** The first batch that `idle` ranks can take, or nullptr. */
const struct batch *backlog_take(struct backlog *backlog, int idle);

/** The same, with the batches after it that are as wide, for as long as all together take at most `seconds`. */
const struct batch *backlog_take_several(struct backlog *backlog, int idle, double seconds, size_t *count);

#endif
