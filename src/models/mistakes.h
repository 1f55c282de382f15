/* The 0-1 error of a classifier. */
#ifndef TEMPERED_MODELS_MISTAKES_H
#define TEMPERED_MODELS_MISTAKES_H

#include "models/labels.h"
#include "solve/solver.h"

/** Sets `error` and `error_clean` in each level's record that has figures, from each column's predictions. Classes
 *  that tie within the solution's accuracy share the choice equally. `never_zero` says that no true prediction is 0 in
 * every column. */
void mistakes_count(const struct labels *labels, const struct solution *solution, bool never_zero,
                    struct record *records);

#endif
