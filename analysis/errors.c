#include "analysis/errors.h"

#include <stdlib.h>

#include "base/memory.h"

/* Standard errors in an interval. */
static constexpr double WIDTH = 2.0;

/* Over the trials, and over the test points, on a share `changed` of which the value is counted. */
static struct estimate mean_at(const struct curve *curve, const double *values, size_t point, double changed) {
    const double mean = curve_mean(curve, values, point), m = (double)curve->test_points;
    double squares = 0, count = 0;
    for (const double *value = values + point * curve->trials; value < values + (point + 1) * curve->trials; value++)
        if (!isnan(*value)) {
            squares += (*value - mean) * (*value - mean);
            count++;
        }
    const double doubt = WIDTH * sqrt(squares / fmax(1, count - 1) / count + (changed + 1 / m) / m);
    return (struct estimate){mean, mean - doubt, mean + doubt};
}

static struct estimate higher(struct estimate a, struct estimate b) { return a.value > b.value ? a : b; }

struct errors errors_of(const struct curve *curve) {
    double *headroom = allocate_doubles(curve->points * curve->trials, "a curve");
    for (size_t at = 0; at < curve->points * curve->trials; at++)
        headroom[at] = 1 - (curve->noisy[at] + curve->clean[at]) / curve->chance;
    const struct estimate none = {-INFINITY, -INFINITY, -INFINITY};
    struct errors errors = {ending_of(curve, headroom), none, none, none, none, none};
    struct estimate added = none;
    for (size_t k = 0; k < curve->points; k++) {
        const double mean = curve_mean(curve, curve->noisy, k);
        if (isnan(mean))
            continue;
        const struct estimate own = mean_at(curve, curve->noisy, k, fabs(mean));
        errors.added = higher(added, own);
        errors.most_added = higher(errors.most_added, added = own);
        errors.before_last = errors.last;
        errors.last = mean_at(curve, headroom, k, 0);
        errors.best = higher(errors.best, errors.last);
    }
    free(headroom);
    return errors;
}
