#include "theory/profile.h"

/* A power is trusted if so many levels show it, within this share. */
static constexpr int SETTLING_LEVELS = 32;
static constexpr double SETTLED = 0.05;

/* The first level of that parity from `level` on. */
static double first_from(double level, bool odd) { return level + ((fmod(level, 2) == 1) != odd); }

/* In this variable, sums over levels of one parity are powers up to second order. */
static double shifted(const struct profile *profile, double level) { return level + profile->d / 2 - 2; }

double profile_from(const struct profile *profile, double level, bool odd) {
    const double first = first_from(level, odd), tail = first_from((double)profile->count, odd);
    double sum = profile->rest * (odd ? profile->odd_share : 1 - profile->odd_share);
    if (first > tail)
        return sum * pow(shifted(profile, first) / fmax(shifted(profile, tail), 0.5), -profile->exponent);
    for (size_t l = (size_t)first; l < profile->count; l += 2)
        sum += profile->values[l];
    return sum;
}

double profile_at(const struct profile *profile, double level, bool odd) {
    if (level < (double)profile->count)
        return profile->values[(size_t)level];
    if (profile->rest == 0)
        return 0;
    return -profile_from(profile, level, odd) *
           expm1(-profile->exponent * log1p(2 / fmax(shifted(profile, level), 0.5)));
}

double profile_exponent(const struct profile *profile, size_t count) {
    const size_t half = count / 4 * 2;
    double sums[2], ends[2];
    for (size_t i = 0; i < 2; i++) {
        const double level = (double)(i ? count / 2 * 2 : half);
        sums[i] = profile_from(profile, level, false) + profile_from(profile, level, true);
        ends[i] = shifted(profile, level + profile->odd_share);
    }
    return log(sums[0] / sums[1]) / log(ends[1] / ends[0]);
}

double profile_extend(struct profile versions[VERSIONS]) {
    struct profile *best = &versions[BEST];
    double parts[2] = {0};
    for (size_t l = best->count / 2; l < best->count; l++) /* a window with soft edges favours neither parity */
        parts[l % 2] += best->values[l] * pow(sin(2 * M_PI * (double)l / (double)best->count), 4);
    best->odd_share = parts[0] + parts[1] > 0 ? parts[1] / (parts[0] + parts[1]) : 0.5;
    best->exponent = 0;
    versions[CHECK] = *best;
    versions[CHECK].exponent = INFINITY;
    if (best->rest == 0 || best->count < SETTLING_LEVELS)
        return NAN;
    const double late = profile_exponent(best, best->count), early = profile_exponent(best, best->count / 2);
    if (!(late > 0.05 && fabs(late - early) < SETTLED * late))
        return NAN;
    const bool whole = fabs(late - round(late)) < fmax(fabs(late - early), 0.002);
    best->exponent = whole ? round(late) : late;
    versions[CHECK].exponent = whole ? late : early;
    return best->exponent;
}
