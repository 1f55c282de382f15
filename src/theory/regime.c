#include "theory/regime.h"

#include <math.h>

const char *const regime_names[REGIMES] = {"inconclusive", "benign", "tempered", "catastrophic"};

const double probe_sizes[PROBE_COUNT] = {1e12, 1e24, 1e48};

/* Even log log n rises about as much in the second step as in the first; 1 + 1 / log n halves its step. */
enum trend trend_of(const double logs[PROBE_COUNT]) {
    if (isinf(logs[2]))
        return logs[2] > 0 ? TREND_GROWS : TREND_FALLS;
    const double first = logs[1] - logs[0], second = logs[2] - logs[1];
    if (fabs(second) < 1e-6 || fabs(second) < fmin(1e-2, 0.3 * fabs(first)))
        return TREND_SETTLES;
    if (second / first > 0.75)
        return second > 0 ? TREND_GROWS : TREND_FALLS;
    return TREND_UNCLEAR;
}

/* Of the ridge over points^power. */
static enum trend ridge_against(const struct scaling *scaling, double power) {
    double logs[PROBE_COUNT];
    for (size_t i = 0; i < PROBE_COUNT; i++)
        logs[i] = scaling->ridge[i] - power * scaling->points[i];
    return trend_of(logs);
}

static struct outlook settled(double surplus, double bias2) {
    const enum regime regime = surplus > 0 || bias2 > 0 ? REGIME_TEMPERED
                               : bias2 == 0             ? REGIME_BENIGN
                                                        : REGIME_INCONCLUSIVE;
    return (struct outlook){regime, .limit = {NAN, surplus, bias2}};
}

static struct outlook without_limit(enum regime regime) { return (struct outlook){regime, .limit = learning_absent}; }

/* The ridge is small enough to let the target be learnt. Is it large enough to keep the noise out? */
static struct outlook by_decay(const struct decay *decay, const struct scaling *scaling) {
    const struct outlook regularised = settled(0, decay->outside);
    const enum trend ridge = ridge_against(scaling, 0);
    if (decay->kind == DECAY_FINITE || decay->kind == DECAY_SLOW || ridge == TREND_SETTLES || ridge == TREND_GROWS)
        return regularised;
    if (decay->kind == DECAY_POWER) { /* the tail past the n-th mode is a ridge of its own */
        const enum trend against_tail = ridge_against(scaling, 1 - decay->exponent);
        if (decay->logarithmic &&
            ridge_against(scaling, 0.98 - decay->exponent) != ridge_against(scaling, 1.02 - decay->exponent))
            return without_limit(REGIME_INCONCLUSIVE);
        if (against_tail == TREND_FALLS)
            return settled(decay->exponent - 1, decay->outside);
        if (against_tail != TREND_UNCLEAR)
            return against_tail == TREND_GROWS ? regularised : without_limit(REGIME_TEMPERED);
    }
    if (decay->kind == DECAY_FAST && scaling->ridgeless)
        return (struct outlook){REGIME_CATASTROPHIC, .limit = {NAN, INFINITY, 0}};
    /* Any power of the points will do. The last probe may have underflowed. */
    if (decay->kind == DECAY_FAST &&
        scaling->ridge[1] - scaling->ridge[0] > -100 * (scaling->points[1] - scaling->points[0]) &&
        scaling->ridge[1] > 2.5 * scaling->ridge[0])
        return regularised;
    return without_limit(REGIME_INCONCLUSIVE);
}

static struct outlook by_scaling(const struct decay *decay, const struct scaling *scaling) {
    const enum trend points = trend_of(scaling->points), shrinkage = ridge_against(scaling, 1);
    if (points == TREND_FALLS || (points != TREND_UNCLEAR && shrinkage == TREND_GROWS))
        return settled(0, decay->energy); /* the prediction tends to 0 */
    if (points == TREND_UNCLEAR || shrinkage == TREND_UNCLEAR)
        return without_limit(REGIME_INCONCLUSIVE);
    if (points == TREND_SETTLES)
        return without_limit(REGIME_TEMPERED);
    if (shrinkage == TREND_SETTLES)
        return decay->energy > 0 ? without_limit(REGIME_TEMPERED) : settled(0, decay->energy);
    return by_decay(decay, scaling);
}

struct outlook regime_outlook(const struct decay *decay, const struct scaling *scaling) {
    struct outlook outlook = by_scaling(decay, scaling);
    outlook.exponent = decay->exponent;
    return outlook;
}
