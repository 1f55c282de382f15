/* The kinds of figure, and what each takes from a results file. */
#ifndef TEMPERED_ANALYSIS_PLOT_KINDS_H
#define TEMPERED_ANALYSIS_PLOT_KINDS_H

#include "analysis/cells.h"
#include "analysis/curves.h"
#include "analysis/plot/figure.h"

/** The context of a kind's functions. */
struct filler {
    struct figure *figure;
    const struct model *model;
    struct theory *theory;
    size_t trials;
};

struct kind {
    const char *name, *help;
    const char *x_label, *y_label;
    size_t x;           /**< the facet along the x axis, or NO_FACET */
    size_t series;      /**< the facet that it prefers to colour by, or NO_FACET if its series are its own */
    bool linear;        /**< its axes; otherwise they are logarithmic */
    bool map;           /**< of regimes over two facets */
    bool measured;      /**< its lines have a marker at each point, and absent points are marked */
    bool decomposed;    /**< it needs the cells' figures */
    const char *dashed; /**< what its dashed lines are */
    void (*take_cell)(void *filler, const struct cell *cell);
    curve_visitor *take_curve;
};

/** The first is the default. Ends with a nullptr name. */
extern const struct kind kinds[];

/** Whether the figure has a classifier's error where it would have the excess risk. */
bool figure_shows_error(const struct figure *figure);
const char *figure_x_label(const struct figure *figure);
const char *figure_y_label(const struct figure *figure);

#endif
