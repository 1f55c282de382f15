/* From the way a curve ends to its regime. docs/verdict.md has the rules in words, and how well they do. */
#ifndef TEMPERED_ANALYSIS_RULES_H
#define TEMPERED_ANALYSIS_RULES_H

#include "analysis/ending.h"
#include "theory/regime.h"

/** What the training error does. One that climbs shows a ridge that is still gaining on the noise, and one that creeps
 *  up from next to nothing shows a ridge that has yet to. */
enum training { TRAINING_UNKNOWN, TRAINING_ZERO, TRAINING_CREEPS, TRAINING_CLIMBS };

struct evidence {
    struct ending ending; /**< measured */
    enum training training;
    bool from_noise;       /**< the curve is the noise's part of the excess alone */
    double noise_variance; /**< NaN if it is not known */
};

struct ruling {
    enum regime regime;
    struct estimate limit;
    const char *verb, *remark; /**< what the curve does, to stand before and after its slope */
};

struct ruling rules_apply(const struct evidence *evidence);

/** Whether a curve falls with little sign of a floor, however slowly. */
bool rules_show_no_floor(const struct ending *ending);

/** For an inconclusive curve: larger n, more trials, or both. */
const char *rules_remedy(const struct evidence *evidence);

#endif
