/* The number type that kernels are written in: a vector for the instruction set and the precision being compiled.
 * Kernels use only these functions, never operators, so that another precision needs only another such header. */
#ifndef TEMPERED_KERNELS_REAL_H
#define TEMPERED_KERNELS_REAL_H

#include <float.h>
#include <math.h>
#include <sleef.h>
#include <stdint.h>
#include <string.h>

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#ifdef VECTOR_SINGLE
typedef float scalar;
typedef uint32_t scalar_bits;
#define BY_PRECISION(in_single, in_double) in_single
#else
typedef double scalar;
typedef uint64_t scalar_bits;
#define BY_PRECISION(in_single, in_double) in_double
#endif

#if defined(VECTOR_AVX512)
#define LANES BY_PRECISION(16, 8)
#define REGISTERS 32
#define INSTRUCTIONS avx512
#define SLEEF(function) BY_PRECISION(Sleef_##function##f16_u35avx512f, Sleef_##function##d8_u10avx512f)
#define INTRINSIC(operation) BY_PRECISION(_mm512_##operation##_ps, _mm512_##operation##_pd)
#elif defined(VECTOR_AVX2)
#define LANES BY_PRECISION(8, 4)
#define REGISTERS 16
#define INSTRUCTIONS avx2
#define SLEEF(function) BY_PRECISION(Sleef_##function##f8_u35avx2, Sleef_##function##d4_u10avx2)
#define INTRINSIC(operation) BY_PRECISION(_mm256_##operation##_ps, _mm256_##operation##_pd)
#else
#define LANES BY_PRECISION(4, 2)
#define REGISTERS 16
#define INSTRUCTIONS portable
#if defined(__x86_64__) || defined(__aarch64__)
#define SLEEF(function) BY_PRECISION(Sleef_##function##f4_u35, Sleef_##function##d2_u10)
#endif
#endif

/* The name that something has in this build of the code, and in the same instruction set's single precision. */
#define IN_DOUBLE(name) JOIN(name##_, INSTRUCTIONS)
#define IN_SINGLE(name) JOIN(name##_single_, INSTRUCTIONS)
#define VARIANT BY_PRECISION(IN_SINGLE, IN_DOUBLE)

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef scalar real __attribute__((vector_size(LANES * sizeof(scalar))));
typedef scalar_bits real_bits __attribute__((vector_size(sizeof(real))));

static inline real real_load(const scalar *from) {
    real a;
    memcpy(&a, from, sizeof a);
    return a;
}
static inline void real_store(scalar *to, real a) { memcpy(to, &a, sizeof a); }
static inline real real_of(double value) { return (scalar)value - (real){0}; }
static inline real real_pi(void) { return real_of(M_PI); }
static inline real real_tiny(void) { return real_of(BY_PRECISION(FLT_MIN, DBL_MIN)); }

static inline real real_add(real a, real b) { return a + b; }
static inline real real_sub(real a, real b) { return a - b; }
static inline real real_mul(real a, real b) { return a * b; }
static inline real real_div(real a, real b) { return a / b; }
static inline real real_mul_add(real a, real b, real c) { return a * b + c; }
static inline real real_scale(double factor, real a) { return (scalar)factor * a; }

static inline scalar real_sum(real a) {
    scalar sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int lane = 0; lane < LANES; lane++)
        sum += a[lane];
    return sum;
}

/* For what has no vector form here. */
#define RETURN_BY_LANE(expression) \
    real out = {0}; \
    for (int lane = 0; lane < LANES; lane++) \
        out[lane] = (scalar)(expression); \
    return out

#ifdef INTRINSIC
#include <immintrin.h>
static inline real real_sqrt(real a) { return INTRINSIC(sqrt)(a); }
static inline real real_max(real a, real b) { return INTRINSIC(max)(a, b); }
#else
static inline real real_sqrt(real a) { RETURN_BY_LANE(BY_PRECISION(sqrtf, sqrt)(a[lane])); }
static inline real real_max(real a, real b) { RETURN_BY_LANE(a[lane] > b[lane] ? a[lane] : b[lane]); }
#endif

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

#ifdef SLEEF
static inline real real_atan2(real a, real b) { return SLEEF(atan2)(a, b); }
#else
static inline real real_atan2(real a, real b) { RETURN_BY_LANE(BY_PRECISION(atan2f, atan2)(a[lane], b[lane])); }
#endif

/* log 2 in two parts, so that a small whole number times the first is exact. */
#define LOG_2_HEAD 0x1.62e4p-1
#define LOG_2_REST 0x1.7f7d1cf79abcap-20

/** exp(a) for a <= 0, within an ulp or so; 0 where that would be subnormal. A library's exp cannot be inlined, and then
 *  takes half as long again. With a = k log 2 + r, it is Taylor's series in r times 2^k. */
static inline real real_decay(real a) {
    enum { FRACTION = BY_PRECISION(FLT_MANT_DIG, DBL_MANT_DIG) - 1, BIAS = BY_PRECISION(FLT_MAX_EXP, DBL_MAX_EXP) - 1 };
    static const double series[] = {
        1,         1,          1. / 2,      1. / 6,       1. / 24,       1. / 120,       1. / 720,
        1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    const int degree = BY_PRECISION(7, 13);
    const real shift = real_of(0x1.8p0 * (double)((scalar_bits)1 << FRACTION) + BIAS);
    a = real_max(real_of(-BIAS * M_LN2), a);
    const real shifted = real_mul_add(a, real_of(M_LOG2E), shift); /* its last bits are those of 2^k's exponent */
    const real k = shifted - shift, r = BY_PRECISION(a - real_scale(M_LN2, k), a - k * LOG_2_HEAD - k * LOG_2_REST);
    const real square = r * r; /* the odd and the even terms apart keep more units busy */
    real odd = real_of(series[degree]), even = real_of(series[degree - 1]);
    UNROLLED for (int term = degree - 2; term > 2; term -= 2) {
        odd = real_mul_add(odd, square, real_of(series[term]));
        even = real_mul_add(even, square, real_of(series[term - 1]));
    }
    const real sum = real_mul_add(real_mul_add(odd, r, even), square, r) + 1;
    return sum * (real)((real_bits)shifted << FRACTION);
}

#endif
