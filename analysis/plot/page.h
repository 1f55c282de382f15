/* A whole figure as a gnuplot script that holds its own data. */
#ifndef TEMPERED_ANALYSIS_PLOT_PAGE_H
#define TEMPERED_ANALYSIS_PLOT_PAGE_H

#include "analysis/plot/figure.h"
#include "analysis/plot/gnuplot.h"

/** `title` may be nullptr. The script writes to the file `output` in the folder where it is run, or if that is nullptr
 * to standard output. The caller frees it. */
char *page_script(const struct figure *figure, const struct format *format, const char *title, const char *output);

#endif
