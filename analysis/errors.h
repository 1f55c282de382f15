/* What a classifier's curve shows at its ends, which no slope can: its error lies between 0 and chance. */
#ifndef TEMPERED_ANALYSIS_ERRORS_H
#define TEMPERED_ANALYSIS_ERRORS_H

#include "analysis/ending.h"

struct errors {
    /** Of the headroom, the share of the way from chance to no error: its curve's end, and its means. */
    struct ending headroom;
    struct estimate last, before_last, best;
    /** Of the error that the flips add: the larger at the last two n, and the largest. */
    struct estimate added, most_added;
};

struct errors errors_of(const struct curve *curve);

#endif
