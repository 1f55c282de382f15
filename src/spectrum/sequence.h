/* Turns a long sequence of levels into a short spectrum: where it is smooth, a few weighted levels stand for many. */
#ifndef TEMPERED_SPECTRUM_SEQUENCE_H
#define TEMPERED_SPECTRUM_SEQUENCE_H

#include "spectrum/spectrum.h"

/** `mass` is eigenvalue times multiplicity, which can be in range when neither of those is. */
struct level {
    double eigenvalue, multiplicity, mass, energy;
};

struct sequence {
    /** `index` is a whole number. */
    struct level (*at)(void *context, double index);
    void *context;
    struct spectrum *spectrum; /**< receives the levels */
    double n;                  /**< the largest that the spectrum must serve */
    double singly_below;       /**< levels before this index are never skipped */
    /* Running totals, which start at 0: */
    double modes, mass, energy;
    double evaluations;
    double on_zeros;    /**< the energy since the last eigenvalue above 0 */
    double least;       /**< of the listed eigenvalues */
    double least_kappa; /**< the least of the first 2n eigenvalues, which kappa exceeds; 0 until they are passed */
};

/** Adds levels first to first + count - 1. False if they are too irregular to sum in reasonable time. */
bool sequence_add(struct sequence *sequence, double first, double count);

/** Whether such an eigenvalue only counts through its mass. */
bool sequence_is_dust(const struct sequence *sequence, double eigenvalue);

/** Whether an error of this much mass would leave every kappa as it is. */
bool sequence_can_ignore(const struct sequence *sequence, double mass);

#endif
