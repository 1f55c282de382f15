/* A kernel's eigenvalues and a target's share in each, as a finite list. */
#ifndef TEMPERED_SPECTRUM_SPECTRUM_H
#define TEMPERED_SPECTRUM_SPECTRUM_H

#include <stddef.h>

/** Eigenvalues below this are not listed. */
static constexpr double EIGENVALUE_FLOOR = 1e-290;

/** A level, or a quadrature node that stands for many. `energy` is the target's squared norm in it. */
struct mode {
    double eigenvalue, multiplicity, energy;
};

struct spectrum {
    size_t count, capacity;
    struct mode *modes;
    double rest;      /**< the sum of the eigenvalues that are too small to list; it acts as a ridge */
    double unlearnt;  /**< the target's energy in those, and outside the kernel's span */
    double in_gaps;   /**< the part of that on eigenvalues of 0 which larger ones follow */
    bool cut_short;   /**< there are more eigenvalues, below the floor */
    double log_scale; /**< eigenvalues and `rest` are in units of exp(log_scale) */
};

/** How a spectrum ends, which decides the regime. */
struct decay {
    enum {
        DECAY_UNKNOWN,
        DECAY_FINITE, /**< finite rank */
        DECAY_SLOW,   /**< slower than i^-a for every a > 1 */
        DECAY_POWER,  /**< i^-exponent */
        DECAY_FAST,   /**< faster than every power */
    } kind;
    double exponent;
    bool logarithmic; /**< the power has a factor of some power of log i */
    double energy;    /**< the target's mean square */
    double outside;   /**< its part outside the kernel's span; NaN if that is not known */
};

void spectrum_add(struct spectrum *spectrum, struct mode mode);

/** Puts the largest eigenvalue first, as the equations need. */
void spectrum_sort(struct spectrum *spectrum);
void spectrum_clear(struct spectrum *spectrum);

#endif
