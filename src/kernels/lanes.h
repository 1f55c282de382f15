/* The processor's vector, for the instruction set and the precision being compiled. */
#ifndef TEMPERED_KERNELS_LANES_H
#define TEMPERED_KERNELS_LANES_H

#include <float.h>
#include <math.h>
#include <sleef.h>
#include <stdint.h>
#include <string.h>

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#ifdef VECTOR_SINGLE
#define BY_PRECISION(in_single, in_double) in_single
#else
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

/* The name that something has in this instruction set's builds. */
#define IN_DOUBLE(name) JOIN(name##_, INSTRUCTIONS)
#define IN_SINGLE(name) JOIN(name##_single_, INSTRUCTIONS)

typedef BY_PRECISION(float, double) element;
typedef element vector __attribute__((vector_size(LANES * sizeof(element))));
typedef BY_PRECISION(uint32_t, uint64_t) vector_bits __attribute__((vector_size(sizeof(vector))));

static inline vector vector_of(double value) { return (element)value - (vector){0}; }

/* For what has no vector form here. */
#define RETURN_BY_LANE(expression) \
    vector out = {0}; \
    for (int lane = 0; lane < LANES; lane++) \
        out[lane] = (element)(expression); \
    return out

#ifdef INTRINSIC
#include <immintrin.h>
static inline vector vector_sqrt(vector a) { return INTRINSIC(sqrt)(a); }
static inline vector vector_max(vector a, vector b) { return INTRINSIC(max)(a, b); }
#else
static inline vector vector_sqrt(vector a) { RETURN_BY_LANE(BY_PRECISION(sqrtf, sqrt)(a[lane])); }
static inline vector vector_max(vector a, vector b) { RETURN_BY_LANE(a[lane] > b[lane] ? a[lane] : b[lane]); }
#endif

#ifdef SLEEF
static inline vector vector_atan2(vector a, vector b) { return SLEEF(atan2)(a, b); }
#else
static inline vector vector_atan2(vector a, vector b) { RETURN_BY_LANE(BY_PRECISION(atan2f, atan2)(a[lane], b[lane])); }
#endif

static constexpr int FRACTION_BITS = BY_PRECISION(FLT_MANT_DIG, DBL_MANT_DIG) - 1;
static constexpr int EXPONENT_BIAS = BY_PRECISION(FLT_MAX_EXP, DBL_MAX_EXP) - 1;

/** A number plus this is rounded to a whole k, and its last bits are the exponent of 2^k. */
#define ROUNDING_SHIFT (0x1.8p0 * (double)(UINT64_C(1) << FRACTION_BITS) + EXPONENT_BIAS)

/** That power of 2; 0 for k = -EXPONENT_BIAS. */
static inline vector vector_power(vector shifted) { return (vector)((vector_bits)shifted << FRACTION_BITS); }

#endif
