/* A target's energy on each level of the sphere. */
#ifndef TEMPERED_THEORY_TARGET_H
#define TEMPERED_THEORY_TARGET_H

#include "base/formula.h"
#include "theory/profile.h"

/** False if the target uses too many coordinates to be integrated, or is not finite. */
bool target_profile(const struct formula *formula, double d, struct profile versions[VERSIONS]);

#endif
