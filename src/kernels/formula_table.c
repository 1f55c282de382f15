/* A formula in r alone, in single precision: straight lines between its values at values of r^2 that are evenly spaced
 * in their bits. A table may miss a narrow feature, which costs iterations only, as the formula has the last word. */
#ifndef VECTOR_SINGLE /* as when it is linted */
#define VECTOR_SINGLE
#endif
#include "kernels/list.h"

/* The table spans OCTAVES of r^2 from 2^LOWEST up, in 2^FINE steps each. */
static constexpr int LOWEST = -32;
static constexpr int OCTAVES = 64;
static constexpr int FINE = 10;
static constexpr int STEPS = OCTAVES << FINE;
static constexpr int REST = FLT_MANT_DIG - 1 - FINE;

static const uint32_t first_bits = (uint32_t)(LOWEST + FLT_MAX_EXP - 1) << (FLT_MANT_DIG - 1);

struct table {
    bool filled[OCTAVES];
    float values[STEPS + 1];
};

static float value_at(const struct kernel *kernel, float square) {
    return (float)formula_evaluate(kernel->formula, (const double[]){sqrt((double)square), 0, kernel->n, kernel->d},
                                   nullptr);
}

static void fill_octave(const struct kernel *kernel, uint32_t octave) {
    struct table *table = kernel->memo;
    for (uint32_t step = octave << FINE; step <= (octave + 1) << FINE; step++) {
        const uint32_t bits = first_bits + (step << REST);
        float square = 0;
        memcpy(&square, &bits, sizeof square);
        table->values[step] = value_at(kernel, square);
    }
    table->filled[octave] = true;
}

static void evaluate(const struct kernel *kernel, const struct tile *tile) {
    const struct table *table = kernel->memo;
    for (float *at = tile->value, *end = at + tile->rows * tile->columns; at < end; at++) {
        uint32_t bits = 0;
        memcpy(&bits, at, sizeof bits);
        const uint32_t step = (bits - first_bits) >> REST;
        if (step >= STEPS) {
            *at = value_at(kernel, *at);
            continue;
        }
        if (!table->filled[step >> FINE])
            fill_octave(kernel, step >> FINE);
        const float *ends = table->values + step;
        *at = ends[0] + (float)(bits % (1U << REST)) * (1.0F / (1U << REST)) * (ends[1] - ends[0]);
    }
}

static bool serves(const struct kernel *kernel) { return !formula_uses(kernel->formula, "dot"); }

const struct kernel_type VARIANT(kernel_formula) = {
    .name = "formula",
    .geometry = GEOMETRY_DISTANCE,
    .evaluate = evaluate,
    .serves = serves,
    .memo_bytes = sizeof(struct table),
    .nanoseconds = 0.4 * LANES, /* it gains nothing from them */
};
