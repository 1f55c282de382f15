/* The regime of a learning curve, from its measurements alone. docs/verdict.md has the rules. */
#ifndef TEMPERED_ANALYSIS_VERDICT_H
#define TEMPERED_ANALYSIS_VERDICT_H

#include "analysis/ending.h"
#include "theory/regime.h"

struct verdict {
    enum regime regime;
    const char *quantity;
    struct estimate limit; /**< NaN if inconclusive */
    char reason[320];      /**< one line */
};

struct verdict verdict_of(const struct curve *curve);

#endif
