/* Talking to gnuplot. */
#ifndef TEMPERED_ANALYSIS_PLOT_GNUPLOT_H
#define TEMPERED_ANALYSIS_PLOT_GNUPLOT_H

#include <stdio.h>

#include "base/error.h"

/** Writes a string that stays text whatever it holds. Control characters become spaces. */
void gnuplot_text(FILE *out, const char *text);

/** The same, broken into lines of about `width` characters. With `out` nullptr it only counts. Returns how many. */
size_t gnuplot_lines(FILE *out, const char *text, size_t width);

struct format {
    const char *extension, *terminal;
    double per_inch;          /**< its unit of size */
    double font, line, point; /**< scales that make all formats look alike */
};

/** By the name's extension; nullptr if it has none of ours. */
const struct format *gnuplot_format(const char *path);

/** Runs the script, which must set no output, and writes the figure to `path`. */
bool gnuplot_run(const char *script, const char *path, struct error *error);

#endif
