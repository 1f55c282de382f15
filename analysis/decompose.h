/* The split of the excess risk into bias and variance, and its standard error. */
#ifndef TEMPERED_ANALYSIS_DECOMPOSE_H
#define TEMPERED_ANALYSIS_DECOMPOSE_H

#include "analysis/cells.h"

/** Sets the figures of a fit's cells, cells[0], cells[stride], ..., one for each of its noise `levels`. */
bool decompose_fit(const struct store *store, size_t fit, struct cell *cells, size_t levels, size_t stride,
                   struct error *error);

#endif
