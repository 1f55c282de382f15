/* An orthonormal basis of the polynomials up to a degree: spherical harmonics on the sphere, products of Hermite's
 * polynomials for normal data, and otherwise products of Legendre's on a box. */
#ifndef TEMPERED_SOLVE_EXTENDED_POLYNOMIALS_H
#define TEMPERED_SOLVE_EXTENDED_POLYNOMIALS_H

#include "solve/solver.h"

struct polynomials {
    struct recurrence *steps;
    bool radial;
    double *centre; /**< to be taken from each point */
};

/** How many there are in d coordinates, on this source. */
double polynomials_count(const struct source *source, double d, double degree);

/** Those of exactly that degree in every term. */
double polynomials_homogeneous(double d, double degree);

/** For data from files, the box is the one around the system's training points. */
struct polynomials polynomials_of(const struct system *system);
void polynomials_clear(const struct polynomials *polynomials);

#endif
