/* real.h in double-double: a number is the sum of two doubles, of which the second is below an ulp of the first.
 * Errors are near 2^-104 of an operation's operands. The compiler must not fuse operations here by itself. */
#ifndef TEMPERED_KERNELS_WIDE_PAIR_H
#define TEMPERED_KERNELS_WIDE_PAIR_H

#include "kernels/lanes.h"

#define VARIANT(name) JOIN(name##_pair_, INSTRUCTIONS)

typedef struct {
    double high, low;
} scalar;

/** Its lanes are in the order that is quickest to load, of which only the first is as in memory. */
typedef struct {
    vector high, low;
} real;

static inline void scalar_set(scalar *to, double value) { *to = (scalar){value, 0}; }
static inline double scalar_get(const scalar *from, int exponent) { return ldexp(from->high + from->low, exponent); }

#ifdef INTRINSIC
static inline vector vector_fma(vector a, vector b, vector c) { return INTRINSIC(fmadd)(a, b, c); }
static inline real unzip(vector a, vector b) { return (real){INTRINSIC(unpacklo)(a, b), INTRINSIC(unpackhi)(a, b)}; }
#else
static inline vector vector_fma(vector a, vector b, vector c) { RETURN_BY_LANE(fma(a[lane], b[lane], c[lane])); }
static inline real unzip(vector a, vector b) { return (real){{a[0], b[0]}, {a[1], b[1]}}; }
#endif

static inline real real_load(const scalar *from) {
    vector a, b;
    memcpy(&a, from, sizeof a);
    memcpy(&b, from + LANES / 2, sizeof b);
    return unzip(a, b);
}

static inline void real_store(scalar *to, real a) {
    const real zipped = unzip(a.high, a.low);
    memcpy(to, &zipped.high, sizeof(vector));
    memcpy(to + LANES / 2, &zipped.low, sizeof(vector));
}

static inline real real_of(double value) { return (real){vector_of(value), {0}}; }
static inline real real_spread(const scalar *from) { return (real){vector_of(from->high), vector_of(from->low)}; }
static inline scalar real_first(real a) { return (scalar){a.high[0], a.low[0]}; }
static inline real real_pi(void) { return real_spread(&(scalar){M_PI, 0x1.1a62633145c07p-53}); }
static inline real real_tiny(void) { return real_of(DBL_MIN); }

/** a + b exactly, for |a| >= |b| (Dekker, 1971). */
static inline real ordered_sum(vector a, vector b) {
    const vector sum = a + b;
    return (real){sum, b - (sum - a)};
}

/** The same for any two (Knuth). */
static inline real exact_sum(vector a, vector b) {
    const vector sum = a + b, part = sum - a;
    return (real){sum, (a - (sum - part)) + (b - part)};
}

/** Its second part may be a few ulps of the first. */
static inline real loose_product(real a, real b) {
    const vector high = a.high * b.high;
    return (real){high, vector_fma(a.low, b.high, vector_fma(a.high, b.low, vector_fma(a.high, b.high, -high)))};
}

static inline real real_add(real a, real b) {
    const real sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

static inline real real_sub(real a, real b) { return real_add(a, (real){-b.high, -b.low}); }

static inline real real_mul(real a, real b) {
    const real product = loose_product(a, b);
    return ordered_sum(product.high, product.low);
}

static inline real real_mul_add(real a, real b, real c) { return real_add(loose_product(a, b), c); }
static inline real real_scale(double factor, real a) { return real_mul(real_of(factor), a); }

static inline real real_div(real a, real b) {
    const vector first = a.high / b.high;
    return ordered_sum(first, vector_fma(-first, b.low, vector_fma(-first, b.high, a.high) + a.low) / b.high);
}

static inline real real_sqrt(real a) {
    const vector root = vector_sqrt(a.high);
    return ordered_sum(root, (vector_fma(-root, root, a.high) + a.low) / vector_max(root + root, vector_of(DBL_MIN)));
}

static inline real real_max(real a, real b) {
    const vector_bits first = (vector_bits)(real_sub(a, b).high > 0);
    return (real){(vector)((first & (vector_bits)a.high) | (~first & (vector_bits)b.high)),
                  (vector)((first & (vector_bits)a.low) | (~first & (vector_bits)b.low))};
}

real VARIANT(decay)(real a);
real VARIANT(cosine)(real a);
real VARIANT(atan2)(real a, real b);
real VARIANT(erf)(real a);

static inline real real_decay(real a) { return VARIANT(decay)(a); }
static inline real real_cos(real a) { return VARIANT(cosine)(a); }
static inline real real_atan2(real a, real b) { return VARIANT(atan2)(a, b); }
static inline real real_erf(real a) { return VARIANT(erf)(a); }

#endif
