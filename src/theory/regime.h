/* The trichotomy theorem (Mallinar et al. 2022), for a ridge and a bandwidth that may change with n. */
#ifndef TEMPERED_THEORY_REGIME_H
#define TEMPERED_THEORY_REGIME_H

#include "spectrum/learning.h"

enum regime { REGIME_INCONCLUSIVE, REGIME_BENIGN, REGIME_TEMPERED, REGIME_CATASTROPHIC, REGIMES };

extern const char *const regime_names[REGIMES];

/** A setting's growth is read from its values at these n. */
static constexpr int PROBE_COUNT = 3;
extern const double probe_sizes[PROBE_COUNT];

enum trend { TREND_UNCLEAR, TREND_FALLS, TREND_SETTLES, TREND_GROWS };

/** Where something positive is heading, from its logarithms at the probe sizes. */
enum trend trend_of(const double logs[PROBE_COUNT]);

/** Logarithms at the probe sizes. */
struct scaling {
    double ridge[PROBE_COUNT];
    /** Of n, or with a shrinking bandwidth of the points within it: the kernel then acts as a fixed one on that many.
     */
    double points[PROBE_COUNT];
    bool ridgeless;
};

/** Where a curve with noise is heading. */
struct outlook {
    enum regime regime;
    double exponent;       /**< of the eigenvalues' decay, if they follow a power */
    struct learning limit; /**< absent on a border between two cases, where only the equations can tell it */
};

struct outlook regime_outlook(const struct decay *decay, const struct scaling *scaling);

#endif
