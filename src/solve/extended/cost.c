/* The extended solver's time and memory. */
#include <math.h>

#include "kernels/gram.h"
#include "solve/extended/sides.h"

/* Seconds for a byte on its way between ranks. */
static constexpr double SEND_SECONDS = 3e-10;

struct effort {
    double shared, serial; /* seconds: that divide among the ranks, and that do not */
    double sent;           /* numbers */
    double order;          /* of the largest matrix */
    double held;           /* the most numbers on each rank, beside that */
};

static double features_seconds(const struct system *system) {
    const double products = system->features.kind == FEATURES_RANDOM ? 2 * (double)system->train->d : 20;
    return system->features.count *
           (products / arithmetic_flop_rate(system->bits) + 3e-10 * arithmetic_slowness(system->bits));
}

static void add_dual(const struct system *system, const struct fit *fits, size_t count, struct effort *effort) {
    const double n = (double)fits[count - 1].n, m = (double)system->test->count, width = (double)answer_width(system);
    const double rate = arithmetic_flop_rate(system->bits) * n / (n + 300), exact = system->exact;
    const double p = has_own_features(system) ? system->features.count : 0;
    if (p > 0) {
        effort->shared += (n * n * p * (n > effort->order) + 2 * exact * m * n * p) / rate +
                          (1 + exact) * m * features_seconds(system);
        effort->serial += n * features_seconds(system);
    } else {
        effort->shared += n * (n / 2 + (1 + exact) * m) * gram_seconds(system->kernel, system->train->d) *
                          arithmetic_slowness(system->bits);
    }
    effort->shared += n * n * (n / 3 * (1 + 2 * exact * (fits->ridge > 0)) + exact * m) / rate;
    effort->serial += n * n * (2 * width + 48) / rate;
    effort->sent += n * n;
    for (size_t i = 0; i < count; i++) {
        const double size = (double)fits[i].n;
        effort->shared += m * (exact * size * size + 2 * fmax(size, p) * width) / rate;
        effort->serial += 1e-4 + 2 * size * (size + p) * width / rate;
        effort->sent += size * size / 2;
    }
    const double length = fmax(n, p);
    effort->order = fmax(effort->order, n);
    effort->held = fmax(effort->held, n * fmax(p, (double)system->train->d + 2) +
                                          length * (2 * (double)map_panel(length) + (WAITING_ANSWERS + 6) * width));
}

static void add_primal(const struct system *system, const struct fit *fit, bool largest, struct effort *effort) {
    const double n = (double)fit->n, m = (double)system->test->count, width = (double)answer_width(system);
    const double p = system->features.count, rate = arithmetic_flop_rate(system->bits) * p / (p + 100),
                 exact = system->exact;
    const double row = features_seconds(system) + 2 * p * width / rate;
    effort->shared += p * p * (largest * n + p / 3 * (1 + 2 * exact * (fit->ridge > 0)) + 2 * exact * m) / rate +
                      (1 + exact) * m * row;
    effort->serial += 1e-4 + (1 + largest) * n * row;
    effort->sent += 1.5 * p * p;
    effort->order = fmax(effort->order, p);
    effort->held = fmax(effort->held, p * ((double)map_panel(p) + 6 * width));
}

struct cost extended_cost(const struct system *system, int ranks) {
    struct effort effort = {0};
    const struct fit *largest = primal_largest(system);
    double ridges = 0;
    for (size_t first = 0; first < system->fit_count; first += ridge_run(system, first)) {
        ridges++;
        if (dual_run(system, first) > 0)
            add_dual(system, system->fits + first, dual_run(system, first), &effort);
    }
    for (const struct fit *fit = system->fits; fit < system->fits + system->fit_count; fit++)
        if (is_primal(system, fit))
            add_primal(system, fit, fit == largest, &effort);
    const double order = effort.order, height = fmin(order, (double)slabs_height(system->bits, ranks));
    const double triangles = isfinite(system->features.count) ? 2 : 1, size = (double)arithmetic_size(system->bits);
    const double slabs = order * ((order + height) / 2 / ranks + (ranks > 1) * 2 * height);
    const double weights =
        system->features.kind == FEATURES_RANDOM ? 2 * system->features.count * (double)(system->train->d + 1) : 0;
    const double predictions = (WAITING_ANSWERS + 1) * (double)(system->test->count * (answer_width(system) + 1));
    const double waiting =
        ranks > 1 ? effort.shared * fmin(1, 2 * height / order) + effort.sent * size * SEND_SECONDS + 1e-3 : 0;
    const double seconds = effort.shared / ranks + effort.serial + waiting * (1 - 1.0 / ranks);
    return (struct cost){
        .seconds = seconds,
        .until_saved = seconds / ridges,
        .bytes = size * (triangles * slabs + effort.held + weights) + sizeof(double) * predictions,
        .addressable = true,
        .solver = system->bits == BITS_DOUBLE ? SOLVER_DENSE : SOLVER_EXTENDED,
    };
}
