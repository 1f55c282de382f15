#include "analysis/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* A slope times log n is the power of log n that has it. The slowest benign and catastrophic curves go like 1 / log n
 * and log n, so a curve is level if that power is within LEVEL, and its interval within LEVEL_BOUND. */
#define LEVEL 0.55
#define LEVEL_BOUND 0.8

/* A benign curve falls faster than n^-FALLING, and is not heading for more than this share of its last value. */
#define FALLING 0.12
#define FLOOR 0.4

/* A catastrophic curve is heading for at least this multiple of its last value, and has passed this share of the
 * noise's variance. Below that, kernels that are narrow for their n rise for decades whatever their regime. */
#define CEILING 1.6
#define HARMFUL 0.5

/* A level curve needs so many decades of n, and its limit is never known better than this share: the test set is one.
 */
#define LEVEL_DECADES 1.45
#define LEAST_DOUBT 0.03

/* A part of the excess below this share of the other is rounding. */
#define NEGLIGIBLE 1e-9

PRINTF_LIKE(2) static void say(struct verdict *verdict, const char *format, ...) {
    const size_t used = strlen(verdict->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->reason + used, sizeof verdict->reason - used, format, arguments);
    va_end(arguments);
}

static double log_n(const struct ending *ending) { return fmax(log(ending->last_n), 7); }
static double size_of(struct estimate estimate) { return fmax(fabs(estimate.low), fabs(estimate.high)); }

static bool is_flat(const struct ending *ending, enum measure slope) {
    const struct estimate estimate = ending->measures[slope];
    return fabs(estimate.value) * log_n(ending) < LEVEL && size_of(estimate) * log_n(ending) < LEVEL_BOUND;
}

static bool falls_to_zero(const struct ending *ending) {
    const struct estimate *m = ending->measures;
    return m[SLOPE_LATE].high < -FALLING && m[SLOPE_TIP].value < m[SLOPE_LATE].value / 2 &&
           (m[AHEAD_BY_LATE].high < FLOOR || m[AHEAD_BY_TIP].high < FLOOR) && m[AHEAD_BY_TIP].low < 0.6 * FLOOR &&
           m[SLOPE_EARLY].low < -m[SLOPE_LATE].value / 4;
}

static bool keeps_rising(const struct ending *ending) {
    const struct estimate *m = ending->measures;
    return m[SLOPE_LATE].low * log_n(ending) > LEVEL && m[SLOPE_TIP].value > m[SLOPE_LATE].value / 3 &&
           m[SLOPE_LATE_START].value > 0 && m[AHEAD_BY_LATE].low > CEILING && m[AHEAD_BY_TIP].high > CEILING;
}

/* Level for the whole late stretch, and not turning down from a hump or picking up speed. */
static bool stays_level(const struct ending *ending) {
    const struct estimate *m = ending->measures;
    const double most = LEVEL / log_n(ending);
    const bool turning = m[SLOPE_TIP].low > most || m[SLOPE_TIP].high < -most || fabs(m[SLOPE_TIP].value) > 2.5 * most;
    const bool hump = m[SLOPE_LATE_START].low > most / 2 && m[SLOPE_TIP].high < 0;
    return is_flat(ending, SLOPE_LATE) && !turning && !hump;
}

/* Falling onto a floor that it has nearly reached. */
static bool has_landed(const struct ending *ending) {
    const struct estimate *m = ending->measures;
    return is_flat(ending, SLOPE_TIP) && m[SLOPE_TIP].low < 0 && m[SLOPE_LATE_START].value < 0 &&
           m[SLOPE_EARLY].high < 1.5 * m[SLOPE_LATE].value && m[AHEAD_BY_LATE].low > 0.75;
}

/* The slowest approach that is allowed for is like 1 / log n, which has its slope times log n still to go. */
static struct estimate level_limit(const struct ending *ending) {
    const struct estimate *m = ending->measures, level = m[LOG_LEVEL];
    const struct estimate slope = m[stays_level(ending) ? SLOPE_LATE : SLOPE_TIP];
    const double drift = slope.value * log_n(ending), ahead = log(m[AHEAD_BY_LATE].value);
    const double likely = ahead * drift > 0 && fabs(ahead) < fabs(drift) ? ahead : drift / 2;
    return (struct estimate){exp(level.value + likely),
                             exp(level.low + 1.2 * fmin(0, slope.low) * log_n(ending) - LEAST_DOUBT),
                             exp(level.high + 1.2 * fmax(0, slope.high) * log_n(ending) + LEAST_DOUBT)};
}

static void say_slope(struct verdict *verdict, const char *verb, const struct ending *ending) {
    const struct estimate slope = ending->measures[SLOPE_LATE];
    say(verdict, "%s from n = %.0f to %.0f (slope %.2f +- %.2f)", verb, ending->late_n, ending->last_n,
        fabs(slope.value) < 0.005 ? 0 : slope.value, (slope.high - slope.low) / 2);
}

/* More trials help if the curve would have a regime were its estimates exact. */
static void say_what_helps(struct verdict *verdict, const struct ending *ending) {
    struct ending exact = *ending;
    for (struct estimate *m = exact.measures; m < exact.measures + MEASURES; m++)
        m->low = m->high = m->value;
    const struct estimate *m = ending->measures, late = m[SLOPE_LATE], tip = m[SLOPE_TIP], start = m[SLOPE_LATE_START];
    const bool scattered = (late.high - late.low) * log_n(ending) > LEVEL;
    if ((start.low > 0 && tip.high < 0) || (start.high < 0 && tip.low > 0))
        say_slope(verdict, "turns", ending);
    else if (late.high < 0)
        say_slope(verdict, "falls but may level off", ending);
    else
        say_slope(verdict, late.low > 0 ? "rises but may level off" : "has no clear trend", ending);
    const bool near = falls_to_zero(&exact) || keeps_rising(&exact) || stays_level(&exact) || has_landed(&exact);
    say(verdict, near && scattered ? "; more trials would help"
                 : scattered       ? "; larger n and more trials would help"
                                   : "; larger n would help");
}

static void judge_measured(const struct ending *ending, double harmless, struct verdict *verdict) {
    const struct estimate level = ending->measures[LOG_LEVEL];
    const bool level_end = stays_level(ending) || has_landed(ending);
    if (falls_to_zero(ending)) {
        verdict->regime = REGIME_BENIGN;
        const double floor = fmin(ending->measures[AHEAD_BY_LATE].high, ending->measures[AHEAD_BY_TIP].high);
        verdict->limit = (struct estimate){0, 0, exp(level.high) * fmax(floor, FLOOR / 2)};
        say_slope(verdict, "falls steadily", ending);
    } else if (keeps_rising(ending) && exp(level.value) < harmless) {
        say_slope(verdict, "rises", ending);
        say(verdict, " but is still small beside the noise; larger n would help");
    } else if (keeps_rising(ending)) {
        verdict->regime = REGIME_CATASTROPHIC;
        verdict->limit = (struct estimate){INFINITY, exp(level.low), INFINITY};
        say_slope(verdict, "rises steadily", ending);
    } else if (level_end && log10(ending->last_n / ending->first_n) < LEVEL_DECADES) {
        say_slope(verdict, "is level only", ending);
        say(verdict, "; larger n would help");
    } else if (level_end) {
        verdict->regime = REGIME_TEMPERED;
        verdict->limit = level_limit(ending);
        say_slope(verdict, stays_level(ending) ? "stays level" : "levels off", ending);
    } else {
        say_what_helps(verdict, ending);
    }
}

static struct verdict undecided(void) { return (struct verdict){REGIME_INCONCLUSIVE, .limit = {NAN, NAN, NAN}}; }

/* `subject` starts the reason. A rise is harmless below that level. */
static struct verdict judge(const struct ending *ending, const char *subject, double harmless) {
    struct verdict verdict = undecided();
    if (ending->status == ENDING_SHORT) {
        say(&verdict, "%zu value%s of n over %.1f decades; it takes %d over %g; larger n and more of them would help",
            ending->points, ending->points == 1 ? "" : "s",
            ending->points ? log10(ending->last_n / ending->first_n) : 0, ENDING_POINTS, ENDING_DECADES);
        return verdict;
    }
    say(&verdict, "%s%s", ending->median ? "the mean is unstable; in the median " : "", subject);
    if (ending->status == ENDING_NOT_POSITIVE)
        say(&verdict, "is 0 or less at some n; the taxonomy needs noise and enough trials to measure its effect");
    else
        judge_measured(ending, harmless, &verdict);
    return verdict;
}

/* An interpolator's training error stays at 0. One that climbs shows a ridge that has only begun to act. */
static bool ridge_is_taking_over(const struct curve *curve, const struct ending *ending) {
    double start = NAN, end = NAN;
    for (size_t k = 0; curve->train_mse && k < curve->points; k++)
        if (curve->n[k] > ending->late_n - 0.5 && !isnan(curve->train_mse[k])) {
            start = isnan(start) ? curve->train_mse[k] : start;
            end = curve->train_mse[k];
        }
    return end > 1.3 * start;
}

static bool is_negligible(const struct curve *curve) {
    double clean = 0, noisy = 0;
    for (size_t at = curve->points * curve->trials, seen = 0; at-- > 0 && seen < curve->trials;)
        if (!isnan(curve->clean[at])) {
            clean += curve->clean[at];
            noisy += curve->noisy[at];
            seen++;
        }
    return clean <= NEGLIGIBLE * noisy;
}

/* The noise's part is benign or tempered. A target that is not learnt adds to its limit. */
static void add_clean_part(const struct curve *curve, const struct ending *noisy, struct verdict *verdict) {
    const struct ending ending = ending_of(curve, curve->clean);
    const struct verdict clean = judge(&ending, "the rest ", 0);
    const struct estimate slope = ending.measures[SLOPE_LATE];
    const double level = exp(ending.measures[LOG_LEVEL].high);
    const bool measured = ending.status == ENDING_MEASURED, tempered = verdict->regime == REGIME_TEMPERED;
    /* A plateau of the bias may end when the kernel resolves more. Once it has no more to resolve, the noise's part
     * falls like 1 / n. */
    const bool stuck = clean.regime == REGIME_TEMPERED && (tempered || noisy->measures[SLOPE_LATE].value < -0.75);
    const bool vanishing = clean.regime == REGIME_BENIGN || (measured && ending.measures[SLOPE_TIP].high < -0.5);
    if (vanishing) {
        verdict->limit.high += level * FLOOR;
        say(verdict, "; the rest falls");
    } else if (stuck) {
        verdict->regime = REGIME_TEMPERED;
        verdict->limit = (struct estimate){verdict->limit.value + clean.limit.value,
                                           verdict->limit.low + (tempered ? 0 : clean.limit.low),
                                           verdict->limit.high + clean.limit.high};
        say(verdict, "; the rest stays near %.2g", clean.limit.value);
    } else if (tempered && measured && slope.low <= 0) {
        verdict->limit.high += level;
        say(verdict, "; the rest does not grow");
    } else {
        verdict->regime = REGIME_INCONCLUSIVE;
        verdict->limit = undecided().limit;
        say(verdict, " but the rest has not settled; larger n would help");
    }
}

struct verdict verdict_of(const struct curve *curve) {
    static const char *const quantities[2][2] = {{"excess", "excess_median"},
                                                 {"excess_from_noise", "excess_from_noise_median"}};
    struct verdict verdict = undecided();
    if (curve->noise == 0) {
        verdict.quantity = quantities[curve->clean_left_out][0];
        say(&verdict, "the taxonomy needs noise; add a noise level above 0");
        return verdict;
    }
    const bool split = curve->clean && !is_negligible(curve);
    const struct ending ending = ending_of(curve, curve->noisy);
    verdict = judge(&ending,
                    split           ? "the noise's part "
                    : ending.median ? "it "
                                    : "",
                    isnan(curve->noise) ? 0 : HARMFUL * curve->noise * curve->noise);
    if (verdict.regime > REGIME_BENIGN && ridge_is_taking_over(curve, &ending)) {
        verdict.regime = REGIME_INCONCLUSIVE;
        verdict.limit = undecided().limit;
        say(&verdict, " but the training error is still climbing; larger n would help");
    }
    if (split && (verdict.regime == REGIME_BENIGN || verdict.regime == REGIME_TEMPERED))
        add_clean_part(curve, &ending, &verdict);
    if (curve->failed)
        say(&verdict, "; %zu unresolved n left out", curve->failed);
    verdict.quantity = quantities[curve->clean_left_out][ending.median];
    return verdict;
}
