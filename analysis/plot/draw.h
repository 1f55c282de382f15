/* The gnuplot commands for one panel, whose margins and title are already set, and for the legend that all share. */
#ifndef TEMPERED_ANALYSIS_PLOT_DRAW_H
#define TEMPERED_ANALYSIS_PLOT_DRAW_H

#include <stdio.h>

#include "analysis/plot/figure.h"

struct entry {
    char *label;
    char *style; /**< gnuplot's, after "with" */
};

struct legend {
    size_t count, capacity;
    struct entry *entries;
};

/** Takes over both texts. */
void legend_add(struct legend *legend, char *label, char *style);

/** The caller frees the entries and their texts. */
struct legend lines_legend(const struct figure *figure);
struct legend map_legend(const struct figure *figure);

/** Each writes its data, in blocks named after the panel's number, and then its commands. */
void lines_draw(FILE *out, const struct figure *figure, size_t number);
void map_draw(FILE *out, const struct figure *figure, size_t number);

/** In inches: what a map's labels need to its left, below it, and to its right. */
struct room {
    double left, below, right;
};

struct room map_room(const struct figure *figure);

#endif
