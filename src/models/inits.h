/* One outcome from a trial's several draws of a method's own randomness. */
#ifndef TEMPERED_MODELS_INITS_H
#define TEMPERED_MODELS_INITS_H

#include "models/method.h"

/** How often each fit is solved. Where one draw counts and the labels are not all 0, it takes a second to tell the
 *  method's variance from that of the data. */
size_t inits_needed(const struct task *task);

/** What they hold. */
double inits_bytes(const struct task *task, const struct labels *labels);

struct inits *inits_new(const struct task *task, struct sink sink);
void inits_free(struct inits *inits);

/** Takes each fit's outcomes draw by draw, and passes their union on after the last. */
struct sink inits_sink(struct inits *inits);

#endif
