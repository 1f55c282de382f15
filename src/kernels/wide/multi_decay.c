/* exp(a) for a <= 0, within a few ulps. Up to TABLED_BITS, tables make it several times quicker than MPFR's own: a is a
 * sum of a few digits, whose exponentials are looked up, and of a rest that takes a short series. */
#define VECTOR_MULTI 1 /* its only precision */

#include "kernels/real.h"

enum { TABLED_BITS = 1024, DIGIT = 8, DIGITS = 5, FRACTION = DIGIT * (DIGITS - 1) };

/* An exponential is 0 until it is needed. */
static struct {
    int bits;
    real exponentials[DIGITS][1 << DIGIT], inverse_factorials[TABLED_BITS / FRACTION + 1];
} tables;

static real exponential(real a) { RETURN_RESULT(mpfr_exp(RESULT, VIEW(&a), MPFR_RNDN)); }

static void reset_tables(void) {
    memset(&tables, 0, sizeof tables);
    tables.bits = BITS;
    tables.inverse_factorials[0] = real_of(1);
    for (int j = 1; j <= BITS / FRACTION; j++)
        tables.inverse_factorials[j] = real_div(tables.inverse_factorials[j - 1], real_of(j));
}

real VARIANT(decay)(real a) {
    const double size = -scalar_get(&a, FRACTION);
    if (BITS > TABLED_BITS || !(size >= 0 && size < ldexp(1, DIGIT * DIGITS)))
        return exponential(a);
    if (tables.bits != BITS)
        reset_tables();
    uint64_t digits = (uint64_t)size;
    const real rest = real_add(a, real_of(ldexp((double)digits, -FRACTION)));
    real value = tables.inverse_factorials[BITS / FRACTION];
    for (int j = BITS / FRACTION; j-- > 0;)
        value = real_mul_add(value, rest, tables.inverse_factorials[j]);
    for (int place = 0; place < DIGITS; place++, digits >>= DIGIT) {
        const uint64_t digit = digits % (1U << DIGIT);
        real *entry = &tables.exponentials[place][digit];
        if (entry->kind == 0)
            *entry = exponential(real_of(-ldexp((double)digit, DIGIT * place - FRACTION)));
        value = real_mul(value, *entry);
    }
    return value;
}
