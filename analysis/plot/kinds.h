/* The kinds of figure, and how each is filled from a results file. */
#ifndef TEMPERED_ANALYSIS_PLOT_KINDS_H
#define TEMPERED_ANALYSIS_PLOT_KINDS_H

#include "analysis/cells.h"
#include "analysis/curves.h"
#include "analysis/plot/figure.h"

enum { NO_FACET = FACETS_MAX };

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

/** The first is the default. Ends with a NULL name. */
extern const struct kind kinds[];

/** What the user asks for. Lists of facets are separated by commas, and NULL leaves the choice open. */
struct request {
    const struct kind *kind;
    char **choices;
    size_t choice_count, capacity;
    const char *panels, *x, *y;
    enum colouring colouring;
};

/** Clear the figure whether or not this succeeds. */
bool figure_fill(struct figure *figure, const struct store *store, const struct request *request, struct error *error);

#endif
