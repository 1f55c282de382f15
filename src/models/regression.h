/* The members of struct method that all linear methods share: from a task to a system, and on to its outcomes. */
#ifndef TEMPERED_MODELS_REGRESSION_H
#define TEMPERED_MODELS_REGRESSION_H

#include "models/method.h"

/** The most features that a method may have. */
static constexpr double FEATURES_MAX = 1e7;

bool regression_shares(const struct study *study, const struct model *model, size_t axis);
struct cost regression_cost(const struct task *task, int ranks);
void regression_run(const struct task *task, const struct group *group, struct sink sink);

/** The check for a method that needs the points' coordinates. */
bool regression_check(const struct study *study, const struct model *model, struct error *error);

#endif
