/* real.h in single and double precision. */
#ifndef TEMPERED_KERNELS_HARDWARE_H
#define TEMPERED_KERNELS_HARDWARE_H

#include "kernels/lanes.h"

#define VARIANT BY_PRECISION(IN_SINGLE, IN_DOUBLE)

typedef element scalar;
typedef vector real;

static inline void scalar_set(scalar *to, double value) { *to = (scalar)value; }
static inline double scalar_get(const scalar *from, int exponent) { return exponent ? ldexp(*from, exponent) : *from; }

static inline real real_load(const scalar *from) {
    real a;
    memcpy(&a, from, sizeof a);
    return a;
}
static inline void real_store(scalar *to, real a) { memcpy(to, &a, sizeof a); }
static inline real real_of(double value) { return vector_of(value); }
static inline real real_spread(const scalar *from) { return vector_of(*from); }
static inline scalar real_first(real a) { return a[0]; }
static inline real real_pi(void) { return real_of(M_PI); }
static inline real real_tiny(void) { return real_of(BY_PRECISION(FLT_MIN, DBL_MIN)); }

static inline real real_add(real a, real b) { return a + b; }
static inline real real_sub(real a, real b) { return a - b; }
static inline real real_mul(real a, real b) { return a * b; }
static inline real real_div(real a, real b) { return a / b; }
static inline real real_mul_add(real a, real b, real c) { return a * b + c; }
static inline real real_scale(double factor, real a) { return (scalar)factor * a; }
static inline real real_sqrt(real a) { return vector_sqrt(a); }
static inline real real_max(real a, real b) { return vector_max(a, b); }
static inline real real_atan2(real a, real b) { return vector_atan2(a, b); }

static inline scalar real_sum(real a) {
    scalar sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int lane = 0; lane < LANES; lane++)
        sum += a[lane];
    return sum;
}

/** A bit for each lane in which a < b. */
static inline unsigned real_below(real a, real b) {
#if defined(VECTOR_AVX512)
    return JOIN(INTRINSIC(cmp), _mask)(a, b, _CMP_LT_OQ);
#elif defined(VECTOR_AVX2)
    return (unsigned)INTRINSIC(movemask)((real)(a < b));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(a[lane] < b[lane]) << lane;
    return bits;
#endif
}

#if defined(SLEEF) && !defined(VECTOR_SINGLE)
static inline real real_cos(real a) { return SLEEF(cos)(a); }
static inline real real_erf(real a) { return SLEEF(erf)(a); }
static inline real real_log(real a) { return SLEEF(log)(a); }
#else
static inline real real_cos(real a) { RETURN_BY_LANE(BY_PRECISION(cosf, cos)(a[lane])); }
static inline real real_erf(real a) { RETURN_BY_LANE(BY_PRECISION(erff, erf)(a[lane])); }
static inline real real_log(real a) { RETURN_BY_LANE(BY_PRECISION(logf, log)(a[lane])); }
#endif

/* log 2 in two parts, so that a small whole number times the first is exact. */
#define LOG_2_HEAD 0x1.62e4p-1
#define LOG_2_REST 0x1.7f7d1cf79abcap-20

/** exp(a) for a <= 0, within an ulp or so; 0 where that would be subnormal. A library's exp cannot be inlined, and then
 *  takes half as long again. With a = k log 2 + r, it is Taylor's series in r times 2^k. */
static inline real real_decay(real a) {
    static const double series[] = {
        1,         1,          1. / 2,      1. / 6,       1. / 24,       1. / 120,       1. / 720,
        1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    const int degree = BY_PRECISION(7, 13);
    const real shift = real_of(ROUNDING_SHIFT);
    a = real_max(real_of(-EXPONENT_BIAS * M_LN2), a);
    const real shifted = real_mul_add(a, real_of(M_LOG2E), shift);
    const real k = shifted - shift, r = BY_PRECISION(a - real_scale(M_LN2, k), a - k * LOG_2_HEAD - k * LOG_2_REST);
    const real square = r * r; /* the odd and the even terms apart keep more units busy */
    real odd = real_of(series[degree]), even = real_of(series[degree - 1]);
    UNROLLED for (int term = degree - 2; term > 2; term -= 2) {
        odd = real_mul_add(odd, square, real_of(series[term]));
        even = real_mul_add(even, square, real_of(series[term - 1]));
    }
    const real sum = real_mul_add(real_mul_add(odd, r, even), square, r) + 1;
    return sum * vector_power(shifted);
}

#endif
