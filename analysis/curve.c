#include "analysis/curve.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static double *emptied(double *values, size_t first, size_t count) {
    for (size_t i = first; values && i < first + count; i++)
        values[i] = NAN;
    return values;
}

void curve_allocate(struct curve *curve, bool clean, bool train_mse) {
    const size_t count = curve->points * curve->trials;
    curve->noisy = emptied(allocate_doubles(count, "a curve"), 0, count);
    curve->clean = emptied(clean ? allocate_doubles(count, "a curve") : nullptr, 0, count);
    curve->train_mse = emptied(train_mse ? allocate_doubles(count, "a curve") : nullptr, 0, count);
    curve->failed = allocate(curve->points, sizeof *curve->failed);
}

void curve_clear(struct curve *curve) {
    free(curve->n);
    free(curve->noisy);
    free(curve->clean);
    free(curve->train_mse);
    free(curve->failed);
}

void curve_set(struct curve *curve, size_t point, size_t trial, double noisy, double clean, double train_mse) {
    double *const arrays[] = {curve->noisy, curve->clean, curve->train_mse};
    const double values[] = {noisy, clean, train_mse};
    if (curve->failed[point])
        return;
    curve->failed[point] = isnan(noisy + clean);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (curve->failed[point])
            emptied(arrays[i], point * curve->trials, curve->trials);
        else if (arrays[i])
            arrays[i][point * curve->trials + trial] = values[i];
}

double curve_mean(const struct curve *curve, const double *values, size_t point) {
    double sum = 0, count = 0;
    for (size_t at = point * curve->trials; values && at < (point + 1) * curve->trials; at++)
        if (!isnan(values[at])) {
            sum += values[at];
            count++;
        }
    return count > 0 ? sum / count : NAN;
}
