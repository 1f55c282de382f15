/* Elementary functions in double-double. */
#define VECTOR_PAIR 1 /* its only precision */

#include "kernels/real.h"

/* Enough for 106 bits: of exp up to log(2) / 2, and of the sine up to pi / 2. */
static constexpr int EXP_TERMS = 23;
static constexpr int SINE_TERMS = 18;

/* From here on erf is 1. */
static constexpr double ERF_END = 9.0;

static const scalar *inverse_factorials(void) {
    static scalar table[2 * SINE_TERMS];
    if (table[0].high == 0) {
        scalar_set(table, 1);
        for (int j = 1; j < 2 * SINE_TERMS; j++)
            table[j] = real_first(real_div(real_spread(table + j - 1), real_of(j)));
    }
    return table;
}

/* The sum of terms[j step] x^j, each of which outweighs all that follow it. So the low parts can trail the high ones.
 */
static inline real series(const scalar *terms, size_t step, size_t count, real x) {
    real sum = real_spread(terms + (count - 1) * step);
    for (size_t j = count - 1; j-- > 0;) {
        const real term = real_spread(terms + j * step);
        const vector product = sum.high * x.high, error = vector_fma(sum.high, x.high, -product);
        const real high = ordered_sum(term.high, product);
        sum =
            (real){high.high, vector_fma(sum.low, x.high, vector_fma(sum.high, x.low, error) + (high.low + term.low))};
    }
    return ordered_sum(sum.high, sum.low);
}

static real times_power(real a, vector power) { return (real){a.high * power, a.low * power}; }

static vector rounded(vector a) { return (a + ROUNDING_SHIFT) - ROUNDING_SHIFT; }

real VARIANT(decay)(real a) {
    a = real_max(real_of(-EXPONENT_BIAS * M_LN2), a);
    const vector k = rounded(a.high * M_LOG2E);
    const real r = real_mul_add((real){-k, {0}}, real_spread(&(scalar){M_LN2, 0x1.abc9e3b39803fp-56}), a);
    return times_power(series(inverse_factorials(), 1, EXP_TERMS, r), vector_power(k + ROUNDING_SHIFT));
}

static real sine(real a) {
    const vector k = rounded(a.high * M_1_PI), odd = k - 2 * rounded(k / 2);
    const real r = real_mul_add((real){-k, {0}}, real_pi(), a);
    const real sum = series(inverse_factorials() + 1, 2, SINE_TERMS, times_power(real_mul(r, r), vector_of(-1)));
    return times_power(real_mul(r, sum), 1 - 2 * odd * odd);
}

/* A first reduction brings any argument that still has digits within reach of the sine's. */
real VARIANT(cosine)(real a) {
    a = real_max(a, times_power(a, vector_of(-1)));
    a = real_mul_add((real){-2 * rounded(a.high * (M_1_PI / 2)), {0}}, real_pi(), a);
    return sine(real_mul_add(real_of(0.5), real_pi(), a));
}

/* What the angle in double precision lacks is small enough to be its own tangent. */
real VARIANT(atan2)(real a, real b) {
    const real angle = {vector_atan2(a.high, b.high), {0}}, s = sine(angle), c = real_cos(angle);
    const vector across = real_sub(real_mul(a, c), real_mul(b, s)).high, along = b.high * c.high + a.high * s.high;
    return ordered_sum(angle.high, across / along);
}

/* 2 / sqrt(pi) x exp(-x^2) times the sum of (2 x^2)^j / (2j + 1)!!, in which nothing cancels. */
real VARIANT(erf)(real a) {
    a = real_scale(-1, real_max(real_of(-ERF_END), real_scale(-1, real_max(real_of(-ERF_END), a))));
    double most = 0;
    for (int lane = 0; lane < LANES; lane++)
        most = fmax(most, fabs(a.high[lane]));
    const real square = real_mul(a, a);
    real sum = real_of(1);
    for (int j = (int)(22 + most * (12 + 1.3 * most)); j > 0; j--)
        sum = real_mul_add(sum, real_div(square, real_of(j + 0.5)), real_of(1));
    return real_div(real_mul(real_mul(real_scale(2, a), sum), real_decay(real_scale(-1, square))),
                    real_sqrt(real_pi()));
}
