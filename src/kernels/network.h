/* Kernels of infinitely wide networks: the recursion over layers that all activations share.
 *
 *   Sigma_0 = Theta_0 = w x.z + b,   Sigma_l = w E[phi phi] + b,   Theta_l = Sigma_l + w E[phi' phi'] Theta_(l-1)
 *
 * A layer's inputs are carried as two lengths and two squared chords between their directions. An angle taken from
 * the cosine would lose half its digits near 0 and pi, which is where the ReLU kernels have their cusps. */
#ifndef TEMPERED_KERNELS_NETWORK_H
#define TEMPERED_KERNELS_NETWORK_H

#include "kernels/list.h"

static const struct param network_params[] = {
    [DEPTH] = {"depth", PARAM_COUNT, .help = "hidden layers", .fallback = "1", .most = 1000},
    [WEIGHT_VARIANCE] = {"weight_variance", PARAM_POSITIVE, .help = "w", .fallback = "2"},
    [BIAS_VARIANCE] = {"bias_variance", PARAM_NONNEGATIVE, .help = "b", .fallback = "0.1"},
    {0},
};

struct layer {
    real w, b;
    real p, q;         /* the square roots of Sigma(x, x) and Sigma(z, z) below the layer */
    real next_product; /* their product above it */
    real chord;        /* 2 - 2 cos */
    real cosine, sine;
};

struct layer_output {
    real sigma;
    real slope; /* w E[phi' phi'] */
    real gap;   /* next_product - sigma */
};

struct activation {
    real (*next_length)(real w, real b, real length);
    struct layer_output (*pair)(const struct layer *layer);
};

static inline real cosine_of(real chord, real opposite) { return real_scale(0.25, real_sub(opposite, chord)); }

/* The tile's `spare` plane carries the chord, `second` the opposite chord, and `value` the kernel so far. */
INLINE void network_layer(struct layer layer, const struct tile *tile, struct activation activation, bool tangent) {
    scalar *value = tile->value, *second = tile->second, *spare = tile->spare, *row_lengths = tile->row_lengths,
           *column_lengths = tile->column_lengths, *next_rows = row_lengths + tile->rows;
    for (size_t i = 0; i < tile->rows; i += LANES)
        real_store(next_rows + i, activation.next_length(layer.w, layer.b, real_load(row_lengths + i)));
    for (size_t j = 0; j < tile->columns; j++) {
        layer.q = real_spread(column_lengths + j);
        const real next_q = activation.next_length(layer.w, layer.b, layer.q);
        for (size_t i = 0, at = j * tile->rows; i < tile->rows; i += LANES, at += LANES) {
            const real opposite = real_load(second + at);
            layer.p = real_load(row_lengths + i);
            layer.next_product = real_mul(real_load(next_rows + i), next_q);
            layer.chord = real_load(spare + at);
            layer.cosine = cosine_of(layer.chord, opposite);
            layer.sine = real_scale(0.5, real_sqrt(real_mul(layer.chord, opposite)));

            const struct layer_output out = activation.pair(&layer);
            const real chord =
                real_max(real_div(real_scale(2, out.gap), real_max(layer.next_product, real_tiny())), real_of(0));
            real_store(spare + at, chord);
            real_store(second + at, real_max(real_sub(real_of(4), chord), real_of(0)));
            real_store(value + at, tangent ? real_mul_add(out.slope, real_load(value + at), out.sigma) : out.sigma);
        }
        column_lengths[j] = real_first(next_q);
    }
    memcpy(row_lengths, next_rows, tile->rows * sizeof *next_rows);
}

INLINE void network_evaluate(const struct kernel *kernel, const struct tile *tile, struct activation activation,
                             bool tangent) {
    scalar *value = tile->value, *spare = tile->spare;
    const scalar *second = tile->second, *row_lengths = tile->row_lengths, *column_lengths = tile->column_lengths;
    for (size_t j = 0, at = 0; j < tile->columns; j++)
        for (size_t i = 0; i < tile->rows; i += LANES, at += LANES) {
            const real chord = real_load(value + at);
            const real product = real_mul(real_spread(column_lengths + j), real_load(row_lengths + i));
            real_store(spare + at, chord);
            real_store(value + at, real_mul(product, cosine_of(chord, real_load(second + at))));
        }
    const struct layer layer = {.w = real_of(kernel->params[WEIGHT_VARIANCE]),
                                .b = real_of(kernel->params[BIAS_VARIANCE])};
    for (size_t depth = (size_t)kernel->params[DEPTH]; depth > 0; depth--)
        network_layer(layer, tile, activation, tangent);
}

static inline struct lift network_lift(const struct kernel *kernel) {
    return (struct lift){sqrt(kernel->params[WEIGHT_VARIANCE]), sqrt(kernel->params[BIAS_VARIANCE])};
}

static inline double network_stages(const struct kernel *kernel) { return kernel->params[DEPTH] + 1; }

#define NETWORK_KERNEL(NAME, HELP, ACTIVATION, TANGENT, CUSP) \
    static struct texture NAME##_texture(const struct kernel *kernel) { \
        return (struct texture){(CUSP), 0.6 / sqrt(kernel->params[DEPTH]), INFINITY}; \
    } \
    static void NAME##_evaluate(const struct kernel *kernel, const struct tile *tile) { \
        network_evaluate(kernel, tile, ACTIVATION, TANGENT); \
    } \
    const struct kernel_type VARIANT(kernel_##NAME) = { \
        .name = #NAME, \
        .help = (HELP), \
        .params = network_params, \
        .geometry = GEOMETRY_ANGLE, \
        .antipodal = (CUSP) < INFINITY, \
        .evaluate = NAME##_evaluate, \
        .lift = network_lift, \
        .stages = network_stages, \
        .series = NAME##_series, \
        .texture = NAME##_texture, \
        .nanoseconds = 5.0, \
    }

#endif
