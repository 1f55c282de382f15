/* The eigenlearning equations (Simon et al. 2021, arXiv 2110.03922). With L = eigenvalue / (eigenvalue + kappa),
 *
 *   sum L + ridge / kappa = n,   overfitting = n / (n - sum L^2),   bias2 = sum (1 - L)^2 energy. */
#ifndef TEMPERED_SPECTRUM_LEARNING_H
#define TEMPERED_SPECTRUM_LEARNING_H

#include "spectrum/spectrum.h"

/** What is not known is NaN. */
struct learning {
    double log_kappa;
    double surplus; /**< overfitting - 1 */
    double bias2;
};

extern const struct learning learning_absent;

/** The spectrum is sorted. Absent if kappa comes near the floor of one that is cut short. */
struct learning learning_solve(const struct spectrum *spectrum, double n, double ridge);

static inline double learning_variance(const struct learning *learning, double noise) {
    const double unfitted = learning->bias2 + noise * noise;
    return unfitted == 0 ? 0 : learning->surplus * unfitted;
}

static inline double learning_excess(const struct learning *learning, double noise) {
    return learning->bias2 + learning_variance(learning, noise);
}

/** A decreasing function of t, and its derivative. */
struct slope {
    double value, derivative;
};

/** Its root in [low, high], or the end nearest to it, by Newton's steps kept within a bracket. */
double find_root(struct slope (*function)(const void *context, double t), const void *context, double guess, double low,
                 double high);

#endif
