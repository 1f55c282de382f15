#include "analysis/rules.h"

/* A slope times log n is the power of log n that has it. The slowest benign and catastrophic curves go like 1 / log n
 * and log n, so a curve is level if that power is well within 1. A ridge can make a curve fall more slowly still, so
 * the bound is tighter unless the fits interpolate. */
static constexpr double LEVEL = 0.42;
static constexpr double INTERPOLATING_LEVEL = 0.6;
static constexpr double LEVEL_BOUND = 0.85;

/* A benign curve falls faster than n^-FALLING, and is not heading for more than FLOOR of its last value. A tempered
 * interpolator can fall for decades between two peaks of multiple descent, so it, like a short curve, must beat
 * WARY_FALLING. */
static constexpr double FALLING = 0.15;
static constexpr double WARY_FALLING = 0.25;
static constexpr double STEEP = 0.3;
static constexpr double FLOOR = 0.4;

/* A catastrophic curve is heading for at least CEILING times its last value, and has passed HARMFUL times the noise's
 * variance: below that, kernels that are narrow for their n rise for decades whatever their regime. Past DIRE times,
 * bumps do not count against a rise. */
static constexpr double CEILING = 1.6;
static constexpr double HARMFUL = 0.5;
static constexpr double DIRE = 1.0;

/* Nothing but a catastrophe rises by the first factor in its late stretch. On the double-descent peak the trials
 * scatter too widely for a late slope; there a rise all along to the second times the noise's variance is enough. */
static constexpr double SOARING = 1e8;
static constexpr double PEAK = 30.0;

/* A curve of fewer decades than these must be the same all along. */
static constexpr double SHORT_DECADES = 1.95;
static constexpr double LONG_DECADES = 2.9;

/* A limit is never known better than this share, as all trials have one test set. */
static constexpr double LEAST_DOUBT = 0.03;

static double log_n(const struct ending *ending) { return fmax(log(ending->last_n), 7); }

static double level_slope(const struct evidence *evidence) {
    return (evidence->training == TRAINING_ZERO ? INTERPOLATING_LEVEL : LEVEL) / log_n(&evidence->ending);
}

static bool is_flat(const struct evidence *evidence, enum measure slope, double slack) {
    const struct estimate estimate = evidence->ending.measures[slope];
    return fabs(estimate.value) < slack * level_slope(evidence) &&
           fmax(-estimate.low, estimate.high) * log_n(&evidence->ending) < slack * LEVEL_BOUND;
}

static bool is_consistent(const struct ending *ending) {
    return ending_decades(ending) >= SHORT_DECADES ||
           ending->measures[SLOPE_EARLY].value / ending->measures[SLOPE_LATE].value > 0.3;
}

static bool is_after_hump(const struct estimate *m) { return m[SLOPE_EARLY].low > -m[SLOPE_LATE].value / 4; }

/* Both extrapolations find the same floor, clearly above 0. */
static bool shows_floor(const struct estimate *m) {
    return m[AHEAD_BY_LATE].low > FLOOR / 2 && m[AHEAD_BY_TIP].high > m[AHEAD_BY_LATE].value - 0.03;
}

static bool falls_like_a_power(const struct evidence *evidence) {
    const struct estimate *m = evidence->ending.measures, late = m[SLOPE_LATE], tip = m[SLOPE_TIP];
    const bool wary = evidence->training == TRAINING_ZERO || ending_decades(&evidence->ending) < LONG_DECADES;
    const bool no_floor =
        m[AHEAD_BY_LATE].high < FLOOR || m[AHEAD_BY_TIP].high < FLOOR ||
        (m[AHEAD_BY_LATE].value < FLOOR / 2 && m[AHEAD_BY_TIP].value < FLOOR) ||
        (late.high < -STEEP && tip.value < -STEEP && fmax(m[AHEAD_BY_LATE].value, m[AHEAD_BY_TIP].value) < 0.5) ||
        (tip.high < -2 * STEEP && m[AHEAD_BY_TIP].low < 0.6 * FLOOR);
    const bool keeps_pace =
        m[AHEAD_BY_TIP].low < 0.6 * FLOOR || (tip.high < -STEEP && m[SLOPE_EARLY].value < late.value / 4);
    const bool past_hump = late.high < -STEEP && m[SLOPE_LATE_START].value < 0 && m[AHEAD_BY_TIP].high < FLOOR;
    return late.high < -(wary ? WARY_FALLING : FALLING) && tip.value < late.value / 2 && no_floor && keeps_pace &&
           is_consistent(&evidence->ending) && (!is_after_hump(m) || past_hump);
}

/* A long, steep fall needs less evidence against a floor. */
static bool falls_steeply(const struct ending *ending) {
    const struct estimate *m = ending->measures, late = m[SLOPE_LATE], tip = m[SLOPE_TIP];
    if (ending_decades(ending) < LONG_DECADES)
        return false;
    if (is_after_hump(m)) /* double descent */
        return tip.high < -2 * STEEP && m[SLOPE_LATE_START].high < -1;
    const bool evenly = late.high < -WARY_FALLING && m[SLOPE_BOTH].high < -WARY_FALLING && tip.value < -STEEP &&
                        m[AHEAD_BY_LATE].value < 0.5 && m[AHEAD_BY_TIP].low < FLOOR;
    /* A power that gives way to a slower one looks like a floor, but one that keeps sinking. */
    const bool sinking = tip.high < -0.4 && m[AHEAD_BY_TIP].value < fmin(0.7, m[AHEAD_BY_LATE].low - 0.1);
    return evenly || sinking;
}

/* Like a power of log n: the slope times log n holds steady, and the floor that the curve seems to have keeps sinking.
 */
static bool falls_like_a_logarithm(const struct ending *ending) {
    const struct estimate *m = ending->measures;
    const double start = log(ending->late_n), width = log(ending->last_n) - start;
    const double early = -m[SLOPE_EARLY].value * fmax(start - width / 2, (start + log(ending->first_n)) / 2),
                 late = -m[SLOPE_LATE].value * (start + width / 2), tip = -m[SLOPE_TIP].value * (start + 0.75 * width);
    return ending_decades(ending) >= LONG_DECADES && tip > 0.75 && fabs(tip / late - 1) < 0.12 &&
           fabs(late / early - 1) < 0.2 && m[AHEAD_BY_TIP].value < m[AHEAD_BY_LATE].low - 0.05 &&
           m[SLOPE_TIP].high < 0.7 * m[SLOPE_TIP].value;
}

bool rules_show_no_floor(const struct ending *ending) {
    const struct estimate *m = ending->measures;
    return m[SLOPE_LATE].high < -0.05 && m[SLOPE_TIP].high < 0 &&
           (m[SLOPE_TIP].high < -2 * STEEP || (m[SLOPE_TIP].value < 0.75 * m[SLOPE_LATE_START].value &&
                                               m[SLOPE_LATE].value < 0.6 * m[SLOPE_EARLY].value));
}

/* The more of the noise a ridge leaves unfitted, the less reaches the test points, however slowly that goes. That says
 * nothing of a bias, so a curve that may hold one must show no floor. */
static bool falls_with_ridge(const struct evidence *evidence) {
    const struct estimate *m = evidence->ending.measures, late = m[SLOPE_LATE], tip = m[SLOPE_TIP];
    if (evidence->training != TRAINING_CLIMBS)
        return false;
    if (evidence->from_noise)
        return tip.high < -0.05 || (late.value < 0 && tip.value < 0 && fmin(late.high, tip.high) < -0.005);
    return late.value < 0 && tip.high < -0.02 && tip.value < 0.85 * m[SLOPE_LATE_START].value &&
           late.value < 0.7 * m[SLOPE_EARLY].value;
}

static bool keeps_rising(const struct evidence *evidence) {
    const struct ending *ending = &evidence->ending;
    const struct estimate *m = ending->measures;
    const double least = INTERPOLATING_LEVEL / log_n(ending);
    const bool steadily = m[SLOPE_LATE].low > least && m[SLOPE_TIP].value > m[SLOPE_LATE].value / 3 &&
                          m[SLOPE_LATE_START].value > 0 && m[AHEAD_BY_LATE].low > CEILING &&
                          m[AHEAD_BY_TIP].high > CEILING;
    const bool in_bumps =
        exp(m[LOG_LEVEL].value) > (evidence->training == TRAINING_ZERO ? HARMFUL : DIRE) * evidence->noise_variance &&
        m[SLOPE_BOTH].low > least && m[SLOPE_LATE].value > 1.5 * least && m[SLOPE_TIP].high > 0 &&
        m[AHEAD_BY_LATE].value > CEILING && ending_decades(ending) >= LONG_DECADES;
    const bool soaring =
        m[SLOPE_LATE].low * log(ending->last_n / ending->late_n) > log(SOARING) && m[SLOPE_TIP].value > 0;
    const bool on_peak = ending->median && evidence->training == TRAINING_ZERO &&
                         exp(m[LOG_LEVEL].low) > PEAK * evidence->noise_variance && m[SLOPE_BOTH].low > least &&
                         m[SLOPE_LATE].high > m[SLOPE_BOTH].low && m[SLOPE_TIP].high > m[SLOPE_BOTH].low;
    return (steadily && is_consistent(ending)) || in_bumps || soaring || on_peak;
}

/* Level for the late stretch, or all along if that is too scattered to tell, and not turning down from a hump or
 * picking up speed. */
static bool stays_level(const struct evidence *evidence) {
    const struct estimate *m = evidence->ending.measures, tip = m[SLOPE_TIP];
    const double most = level_slope(evidence), decades = ending_decades(&evidence->ending);
    const bool turning = tip.low > most || tip.high < -most || fabs(tip.value) > 3 * most;
    const bool hump = m[SLOPE_LATE_START].low > most / 2 && tip.high < 0;
    const bool long_enough = evidence->training == TRAINING_ZERO || decades >= LONG_DECADES ||
                             (decades >= SHORT_DECADES && fabs(m[SLOPE_EARLY].value) < 2 * most);
    const bool all_along = decades >= LONG_DECADES && is_flat(evidence, SLOPE_BOTH, 0.7) &&
                           m[SLOPE_LATE].low < most / 2 && m[SLOPE_LATE].high > -most / 2 &&
                           fabs(m[SLOPE_LATE].value) < 2 * most && fabs(m[SLOPE_EARLY].value) < 2 * most;
    return (is_flat(evidence, SLOPE_LATE, 1) || all_along) && !turning && !hump && long_enough;
}

/* Falling onto a floor that it has nearly reached, or that both extrapolations agree on. */
static bool has_landed(const struct evidence *evidence) {
    const struct estimate *m = evidence->ending.measures;
    const bool nearly = is_flat(evidence, SLOPE_TIP, 1.3) && m[SLOPE_EARLY].high < 1.8 * m[SLOPE_LATE].value &&
                        m[AHEAD_BY_LATE].low > 0.8;
    const bool agreed = is_flat(evidence, SLOPE_TIP, 2) && m[AHEAD_BY_TIP].low > 0.8 &&
                        m[SLOPE_LATE_START].high < m[SLOPE_TIP].low &&
                        m[AHEAD_BY_LATE].low > (evidence->training == TRAINING_ZERO ? 0.6 : 0.85);
    return (nearly || agreed) && m[SLOPE_TIP].low < 0 && m[SLOPE_LATE_START].value < 0 &&
           ending_decades(&evidence->ending) >= SHORT_DECADES;
}

/* Following c + a n^-b so closely that both extrapolations pin c down, near the last value. */
static bool is_pinned(const struct ending *ending) {
    const struct estimate late = ending->measures[AHEAD_BY_LATE], tip = ending->measures[AHEAD_BY_TIP];
    const double low = fmin(late.low, tip.low), high = fmax(late.high, tip.high);
    return high - low < 0.05 && low > 0.6 && high < 1.25 && ending_decades(ending) >= LONG_DECADES;
}

/* The slowest approach that is allowed for is like 1 / log n, which has its slope times log n still to go. */
static struct estimate level_limit(const struct ending *ending, enum measure flat) {
    const struct estimate *m = ending->measures, level = m[LOG_LEVEL], slope = m[flat];
    const double drift = slope.value * log_n(ending), ahead = log(m[AHEAD_BY_LATE].value);
    const double likely = ahead * drift > 0 && fabs(ahead) < fabs(drift) ? ahead : drift / 2;
    return (struct estimate){exp(level.value + likely),
                             exp(level.low + 1.3 * fmin(0, slope.low) * log_n(ending) - LEAST_DOUBT),
                             exp(level.high + 1.3 * fmax(0, slope.high) * log_n(ending) + LEAST_DOUBT)};
}

static struct ruling open_question(const char *verb, const char *remark) {
    return (struct ruling){REGIME_INCONCLUSIVE, {NAN, NAN, NAN}, verb, remark};
}

static struct ruling no_rule(const struct estimate *m) {
    const struct estimate late = m[SLOPE_LATE], tip = m[SLOPE_TIP], start = m[SLOPE_LATE_START];
    if ((start.low > 0 && tip.high < 0) || (start.high < 0 && tip.low > 0))
        return open_question("turns", "");
    if (late.high < 0 || late.low > 0)
        return open_question(late.high < 0 ? "falls" : "rises", " but may level off");
    return open_question("has no clear trend", "");
}

struct ruling rules_apply(const struct evidence *evidence) {
    const struct estimate *m = evidence->ending.measures, level = m[LOG_LEVEL];
    const bool rises = keeps_rising(evidence), flat = stays_level(evidence),
               landed = has_landed(evidence) || is_pinned(&evidence->ending);
    const double floor = fmin(fmax(fmin(m[AHEAD_BY_LATE].high, m[AHEAD_BY_TIP].high), FLOOR / 2), 1);
    const struct estimate zero = {0, 0, exp(level.high) * floor};
    if ((falls_like_a_power(evidence) || falls_steeply(&evidence->ending)) && !shows_floor(m))
        return (struct ruling){REGIME_BENIGN, zero, "falls steadily", ""};
    if (falls_like_a_logarithm(&evidence->ending))
        return (struct ruling){REGIME_BENIGN, zero, "falls like a power of log n", ""};
    if (falls_with_ridge(evidence))
        return (struct ruling){REGIME_BENIGN, zero, m[SLOPE_LATE].value < 0 ? "falls" : "turns down",
                               " as the training error climbs"};
    if ((rises || flat || landed) && evidence->training >= TRAINING_CREEPS)
        return open_question(rises ? "rises" : "is level", " but the training error is still climbing");
    if (rises && exp(level.value) < HARMFUL * evidence->noise_variance)
        return open_question("rises", " but is still small beside the noise");
    if (rises)
        return (struct ruling){REGIME_CATASTROPHIC, {INFINITY, exp(level.low), INFINITY}, "keeps rising", ""};
    if (flat || landed)
        return (struct ruling){REGIME_TEMPERED, level_limit(&evidence->ending, flat ? SLOPE_LATE : SLOPE_TIP),
                               flat ? "stays level" : "levels off", ""};
    return no_rule(m);
}

/* More trials are enough if the curve would have a regime were its estimates exact. */
const char *rules_remedy(const struct evidence *evidence) {
    const struct estimate late = evidence->ending.measures[SLOPE_LATE];
    struct evidence exact = *evidence;
    for (struct estimate *m = exact.ending.measures; m < exact.ending.measures + MEASURES; m++)
        m->low = m->high = m->value;
    if (!evidence->ending.scattered || (late.high - late.low) * log_n(&evidence->ending) < LEVEL)
        return "larger n";
    return rules_apply(&exact).regime == REGIME_INCONCLUSIVE ? "larger n and more trials" : "more trials";
}
