/* From a linear method's predictions to records, with an estimate of their numerical error.
 * The prediction from labels y + sigma e is f(y) + sigma f(e), so one solution serves every noise level. */
#ifndef TEMPERED_MODELS_SCORE_H
#define TEMPERED_MODELS_SCORE_H

#include "models/method.h"

/** Passes the outcome to the sink, with `seconds` shared among its records. Returns false instead if a better solution
 *  could give more figures, and there is no obstacle to one. */
bool score_solution(const struct task *task, size_t trial, const struct system *system, const struct solution *solution,
                    double seconds, enum reason obstacle, struct sink sink);

#endif
