/* The columns that say which cell or curve a row is about. */
#ifndef TEMPERED_CLI_AXES_H
#define TEMPERED_CLI_AXES_H

#include "analysis/axes.h"
#include "cli/table.h"

/** The model, and each axis's number in the cell. */
void print_cell_position(struct table *table, const struct axes *axes, const struct model *model,
                         const struct position *position);

/** The same without n, and with a formula's text. */
void print_curve_position(struct table *table, const struct axes *axes, const struct model *model,
                          const struct position *position);

/** The column of the eigenvalues' exponent, whose usual name an axis may have. */
const char *exponent_column(const struct axes *axes);

#endif
