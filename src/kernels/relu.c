/* E[phi phi] = pq (sin + (pi - angle) cos) / 2pi and E[phi' phi'] = (pi - angle) / 2pi (Cho and Saul, 2009). */
#include "kernels/network.h"

static inline real next_length(real w, real b, real length) {
    return real_sqrt(real_mul_add(real_scale(0.5, w), real_mul(length, length), b));
}

static inline struct layer_output pair(const struct layer *in) {
    const real angle = real_atan2(in->sine, in->cosine), over_pi = real_div(real_of(1), real_pi());
    const real half_w = real_scale(0.5, in->w), aligned = real_mul(half_w, real_mul(in->p, in->q));
    const real bend = real_mul(real_sub(in->sine, real_mul(angle, in->cosine)), over_pi);
    /* The gap is what the angle takes from the aligned value, plus what unequal lengths add to next_product. */
    const real from_angle = real_mul(aligned, real_sub(real_scale(0.5, in->chord), bend));
    const real difference = real_sub(in->p, in->q);
    const real from_lengths = real_div(real_mul(real_mul(in->b, half_w), real_mul(difference, difference)),
                                       real_max(real_add(in->next_product, real_add(aligned, in->b)), real_tiny()));
    return (struct layer_output){
        .sigma = real_mul_add(aligned, real_add(in->cosine, bend), in->b),
        .slope = real_mul(half_w, real_sub(real_of(1), real_mul(angle, over_pi))),
        .gap = real_add(from_angle, from_lengths),
    };
}

static const struct activation relu = {next_length, pair};

NETWORK_KERNEL(relu_ntk, "tangent kernel of a ReLU network", relu, true, 1);
NETWORK_KERNEL(relu_nngp, "Gaussian process kernel of a ReLU network", relu, false, 3);
