/* From a linear method's predictions to records, with an estimate of their numerical error. */
#ifndef TEMPERED_MODELS_SCORE_H
#define TEMPERED_MODELS_SCORE_H

#include "models/method.h"

struct scoring {
    const struct task *task;
    size_t trial;
    const struct labels *labels;
    const struct system *system; /**< nullptr for a method that solves none, and whose predictions are exact */
    struct sink sink;
};

/** Passes the outcome to the sink, with `seconds` shared among its records. Returns false instead if a better solution
 *  could give more figures, and there is no obstacle to one. */
bool score_solution(const struct scoring *scoring, const struct solution *solution, double seconds,
                    enum reason obstacle);

#endif
