/* With D = (1 + 2p^2)(1 + 2q^2) - 4 Sigma^2: E[phi phi] = (2/pi) atan(2 Sigma / sqrt D) and
 * E[phi' phi'] = 4 / (pi sqrt D) (Williams, 1997). */
#include "kernels/network.h"

static inline real covariance(real w, real b, real sigma, real root) {
    return real_mul_add(real_div(real_scale(2, w), real_pi()), real_atan2(real_scale(2, sigma), root), b);
}

static inline real next_length(real w, real b, real length) {
    const real square = real_mul(length, length);
    return real_sqrt(covariance(w, b, square, real_sqrt(real_mul_add(real_of(4), square, real_of(1)))));
}

static inline struct layer_output pair(const struct layer *in) {
    const real product = real_mul(in->p, in->q), area = real_scale(2, real_mul(product, in->sine));
    const real squares = real_mul_add(in->p, in->p, real_mul(in->q, in->q));
    const real root = real_sqrt(real_mul_add(area, area, real_mul_add(real_of(2), squares, real_of(1))));
    const real sigma = covariance(in->w, in->b, real_mul(product, in->cosine), root);
    return (struct layer_output){
        .sigma = sigma,
        .slope = real_div(real_scale(4, in->w), real_mul(real_pi(), root)),
        .gap = real_sub(in->next_product, sigma),
    };
}

static const struct activation error_function = {next_length, pair};

NETWORK_KERNEL(erf_ntk, "tangent kernel of an erf network", error_function, true, INFINITY);
NETWORK_KERNEL(erf_nngp, "Gaussian process kernel of an erf network", error_function, false, INFINITY);
