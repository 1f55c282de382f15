#include "kernels/wide/multi.h"

#include <stdlib.h>

int multi_bits;

static int exchanged(int kind) {
    return abs(kind) == MPFR_ZERO_KIND ? MPFR_NAN_KIND : kind == MPFR_NAN_KIND ? MPFR_ZERO_KIND : kind;
}

mpfr_ptr multi_view(mpfr_ptr view, const scalar *number) {
    (mpfr_custom_init_set)(view, exchanged(number->kind), number->exponent, multi_bits, (void *)number->limbs);
    return view;
}

mpfr_ptr multi_open(mpfr_ptr view, scalar *number) {
    (mpfr_custom_init_set)(view, MPFR_ZERO_KIND, 0, multi_bits, number->limbs);
    return view;
}

void multi_close(mpfr_srcptr view, scalar *number) {
    number->kind = exchanged(mpfr_custom_get_kind(view));
    number->exponent = mpfr_regular_p(view) ? (int)mpfr_custom_get_exp(view) : 0;
}

void scalar_set(scalar *to, double value) {
    mpfr_t view;
    mpfr_set_d(multi_open(view, to), value, MPFR_RNDN);
    multi_close(view, to);
}

real real_load(const scalar *from) {
    real a;
    memcpy(&a, from, arithmetic_size(multi_bits));
    return a;
}

real real_of(double value) {
    real out;
    scalar_set(&out, value);
    return out;
}

real real_pi(void) {
    real out;
    mpfr_t view;
    mpfr_const_pi(multi_open(view, &out), MPFR_RNDN);
    multi_close(view, &out);
    return out;
}

real multi_unary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const real *a) {
    real out;
    mpfr_t view;
    function(multi_open(view, &out), VIEW(a), MPFR_RNDN);
    multi_close(view, &out);
    return out;
}

real multi_binary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const real *a, const real *b) {
    real out;
    mpfr_t view;
    function(multi_open(view, &out), VIEW(a), VIEW(b), MPFR_RNDN);
    multi_close(view, &out);
    return out;
}
