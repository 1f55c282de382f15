/* real.h in MPFR, at the precision that arithmetic_of last set. */
#ifndef TEMPERED_KERNELS_WIDE_MULTI_H
#define TEMPERED_KERNELS_WIDE_MULTI_H

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <string.h>

#include "kernels/wide/arithmetic.h"

#define VARIANT(name) name##_multi
#define LANES 1

/** A number holds its own limbs, so that it can be copied, sent and zeroed as bytes. In a block it is cut short after
 *  the limbs that are in use. */
typedef struct {
    int kind; /**< MPFR's, with its codes for zero and NaN exchanged */
    int exponent;
    mp_limb_t limbs[BITS_MAX / GMP_NUMB_BITS];
} scalar;

typedef scalar real;

extern int multi_bits;

/** MPFR's view of a number; of one that is about to be set; and that number, once it is. */
mpfr_ptr multi_view(mpfr_ptr view, const scalar *number);
mpfr_ptr multi_open(mpfr_ptr view, scalar *number);
void multi_close(mpfr_srcptr view, scalar *number);

#define VIEW(number) multi_view((mpfr_t){{0}}, (number))

void scalar_set(scalar *to, double value);
static inline double scalar_get(const scalar *from, int exponent) {
    long own = 0;
    const double fraction = mpfr_get_d_2exp(&own, VIEW(from), MPFR_RNDN);
    return scalbln(fraction, own + exponent);
}

real real_load(const scalar *from);
static inline void real_store(scalar *to, real a) { memcpy(to, &a, arithmetic_size(multi_bits)); }
static inline real real_spread(const scalar *from) { return real_load(from); }
static inline scalar real_first(real a) { return a; }

real multi_unary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const real *a);
real multi_binary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const real *a, const real *b);

real real_of(double value);
static inline real real_tiny(void) { return real_of(DBL_MIN); }
real real_pi(void);

static inline real real_add(real a, real b) { return multi_binary(mpfr_add, &a, &b); }
static inline real real_sub(real a, real b) { return multi_binary(mpfr_sub, &a, &b); }
static inline real real_mul(real a, real b) { return multi_binary(mpfr_mul, &a, &b); }
static inline real real_div(real a, real b) { return multi_binary(mpfr_div, &a, &b); }
static inline real real_max(real a, real b) { return multi_binary(mpfr_max, &a, &b); }
static inline real real_atan2(real a, real b) { return multi_binary(mpfr_atan2, &a, &b); }
static inline real real_mul_add(real a, real b, real c) { return real_add(real_mul(a, b), c); }
static inline real real_scale(double factor, real a) { return real_mul(real_of(factor), a); }
static inline real real_sqrt(real a) { return multi_unary(mpfr_sqrt, &a); }
static inline real real_decay(real a) { return multi_unary(mpfr_exp, &a); }
static inline real real_cos(real a) { return multi_unary(mpfr_cos, &a); }
static inline real real_erf(real a) { return multi_unary(mpfr_erf, &a); }

#endif
