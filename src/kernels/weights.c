/* Weights from their logarithms, relative to each row's largest, so that they never all underflow. */
#include "kernels/variant.h"

void VARIANT(take_logarithms)(const struct tile *tile, double factor) {
    for (scalar *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at += LANES)
        real_store(at, real_scale(factor, real_log(real_load(at))));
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
