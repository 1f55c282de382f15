/* The axes of a panel of lines. */
#ifndef TEMPERED_ANALYSIS_PLOT_RANGE_H
#define TEMPERED_ANALYSIS_PLOT_RANGE_H

#include <stdio.h>

#include "analysis/plot/figure.h"

struct range {
    double low, high;
    bool logarithmic;
    double zero; /**< where 0 stands on a logarithmic x axis, or 0 */
};

struct range range_of_x(const struct figure *figure, const struct panel *panel);
struct range range_of_y(const struct figure *figure, const struct panel *panel);

/** Writes gnuplot's commands for the axis 'x' or 'y'. The label is our own text. */
void range_write(FILE *out, char axis, const struct range *range, const char *label);

#endif
