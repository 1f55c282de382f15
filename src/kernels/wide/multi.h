/* real.h in MPFR. One build has BITS_MULTI bits, whose short numbers are quick to pass around. The other has as many as
 * arithmetic_of last asked for. */
#ifndef TEMPERED_KERNELS_WIDE_MULTI_H
#define TEMPERED_KERNELS_WIDE_MULTI_H

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/wide/arithmetic.h"

#ifdef MULTI_SHORT
#define VARIANT(name) name##_multi_short
#define ROOM BITS_MULTI
#define BITS BITS_MULTI
#else
#define VARIANT(name) name##_multi
#define ROOM BITS_MAX
#define BITS arithmetic_multi_bits
#endif
#define LANES 1

/** A number holds its own limbs, so that it can be copied, sent and zeroed as bytes. In a block it is cut short after
 *  the limbs that are in use. */
typedef struct {
    int kind; /**< MPFR's, with its codes for zero and NaN exchanged */
    int exponent;
    mp_limb_t limbs[ROOM / GMP_NUMB_BITS];
} scalar;

typedef scalar real;

static inline int multi_exchanged(int kind) {
    return abs(kind) == MPFR_ZERO_KIND ? MPFR_NAN_KIND : kind == MPFR_NAN_KIND ? MPFR_ZERO_KIND : kind;
}

/** MPFR's view of a number; of one that is about to be set; and that number, once it is. */
static inline mpfr_ptr multi_view(mpfr_ptr view, const scalar *number) {
    mpfr_custom_init_set(view, multi_exchanged(number->kind), number->exponent, BITS, (mp_limb_t *)number->limbs);
    return view;
}

static inline mpfr_ptr multi_open(mpfr_ptr view, scalar *number) {
    number->kind = number->exponent = 0;
    return multi_view(view, number);
}

static inline void multi_close(mpfr_srcptr view, scalar *number) {
    number->kind = multi_exchanged(mpfr_custom_get_kind(view));
    number->exponent = mpfr_regular_p(view) ? (int)mpfr_custom_get_exp(view) : 0;
}

#define VIEW(number) multi_view((mpfr_t){{0}}, (number))

/* For an MPFR call whose first argument is RESULT. */
#define RESULT multi_open(view, &out)
#define RETURN_RESULT(call) \
    real out; \
    mpfr_t view; \
    call; \
    multi_close(view, &out); \
    return out

static inline real real_load(const scalar *from) {
    real a;
    memcpy(&a, from, arithmetic_size(BITS));
    return a;
}
static inline void real_store(scalar *to, real a) { memcpy(to, &a, arithmetic_size(BITS)); }
static inline real real_spread(const scalar *from) { return real_load(from); }
static inline scalar real_first(real a) { return a; }

static inline real real_of(double value) { RETURN_RESULT(mpfr_set_d(RESULT, value, MPFR_RNDN)); }
static inline real real_pi(void) { RETURN_RESULT(mpfr_const_pi(RESULT, MPFR_RNDN)); }
static inline real real_tiny(void) { return real_of(DBL_MIN); }

static inline void scalar_set(scalar *to, double value) { real_store(to, real_of(value)); }
static inline double scalar_get(const scalar *from, int exponent) {
    long own = 0;
    const double fraction = mpfr_get_d_2exp(&own, VIEW(from), MPFR_RNDN);
    return scalbln(fraction, own + exponent);
}

static inline real real_add(real a, real b) { RETURN_RESULT(mpfr_add(RESULT, VIEW(&a), VIEW(&b), MPFR_RNDN)); }
static inline real real_sub(real a, real b) { RETURN_RESULT(mpfr_sub(RESULT, VIEW(&a), VIEW(&b), MPFR_RNDN)); }
static inline real real_mul(real a, real b) { RETURN_RESULT(mpfr_mul(RESULT, VIEW(&a), VIEW(&b), MPFR_RNDN)); }
static inline real real_div(real a, real b) { RETURN_RESULT(mpfr_div(RESULT, VIEW(&a), VIEW(&b), MPFR_RNDN)); }
static inline real real_max(real a, real b) { RETURN_RESULT(mpfr_max(RESULT, VIEW(&a), VIEW(&b), MPFR_RNDN)); }
static inline real real_atan2(real a, real b) { RETURN_RESULT(mpfr_atan2(RESULT, VIEW(&a), VIEW(&b), MPFR_RNDN)); }
static inline real real_sqrt(real a) { RETURN_RESULT(mpfr_sqrt(RESULT, VIEW(&a), MPFR_RNDN)); }
static inline real real_cos(real a) { RETURN_RESULT(mpfr_cos(RESULT, VIEW(&a), MPFR_RNDN)); }
static inline real real_erf(real a) { RETURN_RESULT(mpfr_erf(RESULT, VIEW(&a), MPFR_RNDN)); }
static inline real real_mul_add(real a, real b, real c) { return real_add(real_mul(a, b), c); }
static inline real real_scale(double factor, real a) { return real_mul(real_of(factor), a); }

real VARIANT(decay)(real a);
static inline real real_decay(real a) { return VARIANT(decay)(a); }

#endif
