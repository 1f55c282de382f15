/* A results file, curve by curve. */
#ifndef TEMPERED_ANALYSIS_CURVES_H
#define TEMPERED_ANALYSIS_CURVES_H

#include "analysis/curve.h"
#include "store/store.h"

/** `position` has the curve's first n. */
typedef void curve_visitor(void *context, const struct position *position, const struct curve *curve);

/** Visits a model's curves in the order of their cells. */
bool each_curve(const struct store *store, const struct model *model, curve_visitor *visit, void *context,
                struct error *error);

#endif
