/* Weights from their logarithms, relative to each row's largest, so that they never all underflow. */
#include "kernels/variant.h"

/* Within a few ulps, for a normal number; a library's cannot be inlined, and takes three times as long. With a = 2^k m
 * and m near 1, it is k log 2 + 2 atanh((m - 1) / (m + 1)). */
static inline real quick_log(real a) {
    const real whole = real_of(0x1p52);
    const vector_bits exponent =
        ((vector_bits)a + ((vector_bits)real_of(1) - (vector_bits)real_of(M_SQRT1_2))) >> FRACTION_BITS;
    const real k = (real)(exponent | (vector_bits)whole) - (whole + EXPONENT_BIAS),
               m = (real)((vector_bits)a - ((exponent - EXPONENT_BIAS) << FRACTION_BITS));
    const real s = (m - 1) / (m + 1), square = s * s, fourth = square * square;
    real even = real_of(2.0 / 17), odd = real_of(2.0 / 19);
    UNROLLED for (int term = 13; term > 0; term -= 4) {
        even = real_mul_add(even, fourth, real_of(2.0 / term));
        odd = real_mul_add(odd, fourth, real_of(2.0 / (term + 2)));
    }
    return real_mul_add(k, real_of(M_LN2), s * real_mul_add(odd, square, even));
}

void VARIANT(take_logarithms)(const struct tile *tile, double factor) {
    for (scalar *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES) {
        const real a = real_load(at);
        const bool normal = (real_below(real_tiny(), a) & real_below(a, real_of(DBL_MAX))) == (1U << LANES) - 1;
        real_store(at, real_scale(factor, normal ? quick_log(a) : real_log(a)));
    }
}

/* real_max gives its second argument if that is NaN. */
static inline real capped(real a) { return -real_max(real_of(-PEAK_MAX), -a); }

void VARIANT(weigh)(const struct tile *tile, struct balance balance) {
    for (size_t i = 0; i < tile->rows; i += LANES) {
        scalar *row = (scalar *)tile->value + i;
        const real before = real_load(balance.peaks + i);
        real peak = before;
        for (size_t j = 0; j < tile->columns; j++)
            peak = real_max(real_load(row + j * tile->rows), peak);
        peak = capped(peak);
        const real shrink = real_decay(before - peak);
        real total = shrink * real_load(balance.totals + i), squares = shrink * shrink * real_load(balance.squares + i);
        for (size_t j = 0; j < tile->columns; j++) {
            const real weight = real_decay(capped(real_load(row + j * tile->rows)) - peak);
            real_store(row + j * tile->rows, weight);
            total += weight;
            squares += weight * weight;
        }
        real_store(balance.peaks + i, peak);
        real_store(balance.shrinks + i, shrink);
        real_store(balance.totals + i, total);
        real_store(balance.squares + i, squares);
    }
}
