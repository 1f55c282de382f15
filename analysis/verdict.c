#include "analysis/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/errors.h"
#include "analysis/rules.h"
#include "base/error.h"

/* A part of the excess below this share of the other is rounding. */
static constexpr double NEGLIGIBLE = 1e-9;

/* Another program's training error below the first share is rounding or jitter. From the second, a ridge is at work. */
static constexpr double TRAINING_ROUNDING = 1e-6;
static constexpr double TRAINING_TELLS = 1e-2;

/* A mean squared error over m test points is in doubt by about this over sqrt(m). Other programs are taken to have
 * USUAL_TEST_POINTS. */
static constexpr double TEST_DOUBT = 4.0;
static constexpr double USUAL_TEST_POINTS = 2000.0;

/* A classifier is at chance with less headroom than this. Flips no longer harm it once the error that they add is below
 * the second share of their rate. */
static constexpr double AT_CHANCE = 0.1;
static constexpr double HARMLESS = 0.02;

PRINTF_LIKE(2) static void say(struct verdict *verdict, const char *format, ...) {
    const size_t used = strlen(verdict->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->reason + used, sizeof verdict->reason - used, format, arguments);
    va_end(arguments);
}

static void say_slope(struct verdict *verdict, const char *verb, const struct ending *ending) {
    const struct estimate slope = ending->measures[SLOPE_LATE];
    say(verdict, "%s from n = %.0f to %.0f (slope %.2f +- %.2f)", verb, ending->late_n, ending->last_n,
        fabs(slope.value) < 0.005 ? 0 : slope.value, (slope.high - slope.low) / 2);
}

static struct verdict undecided(void) { return (struct verdict){REGIME_INCONCLUSIVE, .limit = {NAN, NAN, NAN}}; }

/* For a curve whose end could not be measured. */
static void say_why_not(const struct curve *curve, const struct ending *ending, struct verdict *verdict) {
    if (ending->status == ENDING_NOT_POSITIVE)
        say(verdict,
            curve_is_of_errors(curve)
                ? "the flips add 0 or less at some n; more trials and test points would help"
                : "the excess is 0 or less at some n; the taxonomy needs noise, and more trials or digits would help");
    else if (ending->points == 0)
        say(verdict, "no n has a result");
    else if (ending->status == ENDING_GAPPED)
        say(verdict, "the values of n leave too wide a gap; spacing them evenly in log n would help");
    else
        say(verdict, "%zu value%s of n over %.1f decades; it takes %d over %g%s", ending->points,
            ending->points == 1 ? "" : "s", ending_decades(ending), ENDING_POINTS, ENDING_DECADES,
            curve->unfinished ? "" : "; more and larger n would help");
}

/* `subject` starts the reason. */
static struct verdict judge(const struct curve *curve, const struct evidence *evidence, const char *subject) {
    const struct ending *ending = &evidence->ending;
    struct verdict verdict = undecided();
    if (ending->status != ENDING_MEASURED) {
        say_why_not(curve, ending, &verdict);
        return verdict;
    }
    say(&verdict, "%s%s%s", ending->median ? "the mean is unstable; in the median " : "", subject,
        ending->median && !subject[0] ? "it " : "");
    const struct ruling ruling = rules_apply(evidence);
    verdict.regime = ruling.regime;
    verdict.limit = ruling.limit;
    say_slope(&verdict, ruling.verb, ending);
    say(&verdict, "%s", ruling.remark);
    if (ruling.regime == REGIME_INCONCLUSIVE)
        say(&verdict, "; %s would help", rules_remedy(evidence));
    return verdict;
}

/* Its size is taken against the noise's variance, or without that against the excess. */
static enum training training_of(const struct curve *curve) {
    double share = 0;
    for (size_t k = 0; k < curve->points; k++) {
        const double scale = isnan(curve->noise) ? curve_mean(curve, curve->noisy, k) : curve->noise * curve->noise;
        share = fmax(share, curve_mean(curve, curve->train_mse, k) / scale);
    }
    if (share <= (curve->test_points ? 0 : TRAINING_ROUNDING))
        return curve->train_mse ? TRAINING_ZERO : TRAINING_UNKNOWN;
    const struct ending ending = ending_of(curve, curve->train_mse);
    const struct estimate *m = ending.measures;
    if (ending.status != ENDING_MEASURED || m[SLOPE_LATE].low <= 0 || m[SLOPE_TIP].high <= 0 ||
        m[SLOPE_LATE].value < 0.01)
        return TRAINING_UNKNOWN;
    return share < TRAINING_TELLS ? TRAINING_CREEPS : TRAINING_CLIMBS;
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
static void add_clean_part(const struct curve *curve, const struct evidence *noisy, struct verdict *verdict) {
    const struct ending ending = ending_of(curve, curve->clean);
    const struct verdict clean = judge(curve, &(struct evidence){ending, .noise_variance = noisy->noise_variance}, "");
    const double doubt = 1 + TEST_DOUBT / sqrt(curve->test_points ? (double)curve->test_points : USUAL_TEST_POINTS);
    const struct estimate slope = ending.measures[SLOPE_LATE];
    const double level = exp(ending.measures[LOG_LEVEL].high);
    const bool measured = ending.status == ENDING_MEASURED, tempered = verdict->regime == REGIME_TEMPERED;
    /* A plateau of the bias may end when the kernel resolves more. Once it has no more to resolve, the noise's part
     * falls like 1 / n. */
    const bool stuck =
        clean.regime == REGIME_TEMPERED && (tempered || noisy->ending.measures[SLOPE_LATE].value < -0.75);
    const bool vanishing = clean.regime == REGIME_BENIGN || (measured && rules_show_no_floor(&ending));
    if (vanishing) {
        verdict->limit.high += level / 2;
        say(verdict, "; the rest falls");
    } else if (clean.regime == REGIME_CATASTROPHIC) {
        verdict->regime = clean.regime;
        verdict->limit = clean.limit;
        say(verdict, "; the rest keeps rising");
    } else if (stuck) {
        verdict->regime = REGIME_TEMPERED;
        verdict->limit = (struct estimate){verdict->limit.value + clean.limit.value,
                                           verdict->limit.low + (tempered ? 0 : clean.limit.low / doubt),
                                           verdict->limit.high + clean.limit.high * doubt};
        say(verdict, "; the rest stays near %.2g", clean.limit.value);
    } else if (tempered && measured && slope.low <= 0) {
        verdict->limit.high += level;
        say(verdict, "; the rest does not grow");
    } else {
        verdict->regime = REGIME_INCONCLUSIVE;
        verdict->limit = undecided().limit;
        say(verdict, "; the rest of the excess has not settled; larger n would help");
    }
}

static bool nears_chance(const struct errors *errors) {
    const struct estimate *m = errors->headroom.measures;
    if (errors->best.value > AT_CHANCE && errors->last.value < AT_CHANCE && errors->last.high < errors->best.low / 2)
        return true;
    return errors->headroom.status == ENDING_MEASURED && errors->last.high < errors->best.low / 2 &&
           m[SLOPE_TIP].high < 0 &&
           rules_apply(&(struct evidence){errors->headroom, .noise_variance = NAN}).regime == REGIME_BENIGN;
}

/* The error that the flips add is bounded, so a rise is no catastrophe; and it is small at chance too. */
static struct verdict judge_errors(const struct curve *curve, const struct evidence *noisy) {
    const struct errors errors = errors_of(curve);
    struct verdict verdict = undecided();
    if (noisy->ending.status != ENDING_MEASURED && errors.headroom.status == ENDING_SHORT) {
        say_why_not(curve, &errors.headroom, &verdict);
    } else if (nears_chance(&errors)) {
        verdict.regime = REGIME_CATASTROPHIC;
        say(&verdict, "the error rises from %.2g to %.2g, towards chance at %.2g",
            curve->chance * (1 - errors.best.value), curve->chance * (1 - errors.last.value), curve->chance);
    } else if (errors.last.value < AT_CHANCE) {
        say(&verdict, "the error is still near chance; larger n would help");
    } else if (errors.added.high < HARMLESS * curve->flip_rate && errors.last.high >= errors.before_last.low &&
               errors.added.value <= fmax(errors.most_added.value / 4, 0)) {
        verdict = (struct verdict){REGIME_BENIGN, .limit = {0, 0, fmax(0, errors.added.high)}};
        say(&verdict, "the flips add less than %.2g at the last two n", verdict.limit.high);
    } else {
        verdict = judge(curve, noisy, "");
        const bool sinks =
            errors.headroom.status == ENDING_MEASURED && errors.headroom.measures[SLOPE_LATE].high < -0.02;
        if (verdict.regime == REGIME_CATASTROPHIC || (verdict.regime != REGIME_INCONCLUSIVE && sinks)) {
            verdict = undecided();
            say(&verdict, "the error rises, but is still far from chance; larger n would help");
        }
        verdict.limit.high = verdict.limit.high > curve->chance ? curve->chance : verdict.limit.high;
    }
    return verdict;
}

static struct verdict judge_excess(const struct curve *curve, const struct evidence *noisy) {
    const bool split = curve->clean && !is_negligible(curve);
    struct verdict verdict = judge(curve, noisy, split ? "the noise's part " : "");
    if (split && (verdict.regime == REGIME_BENIGN || verdict.regime == REGIME_TEMPERED))
        add_clean_part(curve, noisy, &verdict);
    return verdict;
}

/* nullptr if the curve can be judged. */
static const char *objection_to(const struct curve *curve) {
    if (curve_is_of_errors(curve) && curve->flip_rate >= curve->chance - 1e-12)
        return "at this flip rate the labels no longer point to their classes";
    if (curve->noise == 0)
        return "the taxonomy needs noise; add a noise level above 0";
    return curve_is_of_errors(curve) && curve->exact ? "the error needs a number of noise_draws, not exact" : nullptr;
}

struct verdict verdict_of(const struct curve *curve) {
    static const char *const quantities[][2] = {{"excess", "excess_median"},
                                                {"excess_from_noise", "excess_from_noise_median"},
                                                {"error_from_noise", "error_from_noise_median"}};
    const char *const *quantity = quantities[curve_is_of_errors(curve) ? 2 : curve->clean_left_out];
    struct verdict verdict = undecided();
    if (objection_to(curve)) {
        verdict.quantity = quantity[0];
        say(&verdict, "%s", objection_to(curve));
        return verdict;
    }
    const struct evidence noisy = {ending_of(curve, curve->noisy), training_of(curve),
                                   curve->clean || curve->clean_left_out, curve->noise * curve->noise};
    verdict = (curve_is_of_errors(curve) ? judge_errors : judge_excess)(curve, &noisy);
    size_t failed = 0;
    for (size_t k = 0; k < curve->points; k++)
        failed += curve->failed[k];
    if (failed)
        say(&verdict, "; %zu unresolved n left out", failed);
    if (curve->unfinished)
        say(&verdict, "; the run is not finished");
    verdict.quantity = quantity[noisy.ending.median];
    return verdict;
}
