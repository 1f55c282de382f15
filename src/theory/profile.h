/* How a total, such as a target's mean square or a kernel's trace, is spread over the levels of the sphere, where that
 * is known by quadrature only. Such a profile comes in two VERSIONS, a best one and a check, which differ as much as it
 * is in doubt. A prediction stands only if both give it. */
#ifndef TEMPERED_THEORY_PROFILE_H
#define TEMPERED_THEORY_PROFILE_H

#include "theory/gegenbauer.h"

enum { BEST, CHECK, VERSIONS };

struct profile {
    double d;
    size_t count;
    double values[LEVELS_EXPANDED];
    double rest;      /**< the sum of all later levels */
    double odd_share; /**< of the rest */
    /** The sum from level l on goes like l^-exponent. So 0 puts the rest at infinity, and infinity puts it all on the
     *  next two levels. */
    double exponent;
};

double profile_at(const struct profile *profile, double level, bool odd);

/** The sum over the even or the odd levels from `level` on. */
double profile_from(const struct profile *profile, double level, bool odd);

/** Given the best version's values and rest, sets its tail and the check. The tails follow a power if the last levels
 *  have settled on one, which is returned; otherwise they are the two extremes, and the result is NaN. */
double profile_extend(struct profile versions[VERSIONS]);

/** The exponent that the levels from count / 2 to count show. */
double profile_exponent(const struct profile *profile, size_t count);

#endif
