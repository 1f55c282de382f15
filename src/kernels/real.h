/* The number type that kernels are written in: a vector of doubles for the instruction set being compiled.
 * Kernels use only these functions, never operators, so that another precision needs only another such header. */
#ifndef TEMPERED_KERNELS_REAL_H
#define TEMPERED_KERNELS_REAL_H

#include <math.h>
#include <sleef.h>
#include <string.h>

#if defined(VECTOR_AVX512)
#define LANES 8
#define VARIANT(name) name##_avx512
#define VARIANT_NAME "avx512"
#define SLEEF(function) Sleef_##function##d8_u10avx512f
#define INTRINSIC(operation) _mm512_##operation##_pd
#elif defined(VECTOR_AVX2)
#define LANES 4
#define VARIANT(name) name##_avx2
#define VARIANT_NAME "avx2"
#define SLEEF(function) Sleef_##function##d4_u10avx2
#define INTRINSIC(operation) _mm256_##operation##_pd
#else
#ifndef LANES
#define LANES 2
#endif
#define VARIANT(name) name##_portable
#define VARIANT_NAME "portable"
#if LANES == 2 && (defined(__x86_64__) || defined(__aarch64__))
#define SLEEF(function) Sleef_##function##d2_u10
#endif
#endif

typedef double real __attribute__((vector_size(LANES * sizeof(double))));

static inline real real_load(const double *from) {
    real a;
    memcpy(&a, from, sizeof a);
    return a;
}
static inline void real_store(double *to, real a) { memcpy(to, &a, sizeof a); }
static inline real real_of(double value) { return value - (real){0}; }
static inline real real_pi(void) { return real_of(M_PI); }

static inline real real_add(real a, real b) { return a + b; }
static inline real real_sub(real a, real b) { return a - b; }
static inline real real_mul(real a, real b) { return a * b; }
static inline real real_div(real a, real b) { return a / b; }
static inline real real_mul_add(real a, real b, real c) { return a * b + c; }
static inline real real_scale(double factor, real a) { return factor * a; }

/* For what has no vector form here. */
#define RETURN_BY_LANE(expression) \
    real out = {0}; \
    for (int lane = 0; lane < LANES; lane++) \
        out[lane] = (expression); \
    return out

#ifdef INTRINSIC
#include <immintrin.h>
static inline real real_sqrt(real a) { return INTRINSIC(sqrt)(a); }
static inline real real_max(real a, real b) { return INTRINSIC(max)(a, b); }
#else
static inline real real_sqrt(real a) { RETURN_BY_LANE(sqrt(a[lane])); }
static inline real real_max(real a, real b) { RETURN_BY_LANE(a[lane] > b[lane] ? a[lane] : b[lane]); }
#endif

#ifdef SLEEF
static inline real real_exp(real a) { return SLEEF(exp)(a); }
static inline real real_atan2(real a, real b) { return SLEEF(atan2)(a, b); }
#else
static inline real real_exp(real a) { RETURN_BY_LANE(exp(a[lane])); }
static inline real real_atan2(real a, real b) { RETURN_BY_LANE(atan2(a[lane], b[lane])); }
#endif

#endif
