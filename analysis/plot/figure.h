/* A figure's content, before anything about its looks is decided. */
#ifndef TEMPERED_ANALYSIS_PLOT_FIGURE_H
#define TEMPERED_ANALYSIS_PLOT_FIGURE_H

#include "analysis/plot/facets.h"
#include "theory/regime.h"

static constexpr int PANELS_MAX = 64;
static constexpr int SERIES_MAX = 100;

/** What is absent is NaN. In a map, x and y are places on two facets. */
struct point {
    double x, y, low, high, theory;
    /* In a map: */
    enum regime regime;
    double limit;
    bool absent;
};

struct series {
    struct key key;
    const char *name; /**< of a series that no facet tells apart */
    size_t count, capacity;
    struct point *points;
    bool judged;
    enum regime regime;
};

struct panel {
    struct key key;
    struct key shared; /**< the places that all of its cells have in common */
    size_t count, capacity;
    struct series *series;
};

struct figure {
    const struct kind *kind;
    struct facets facets;
    enum colouring { COLOUR_MEASURED, COLOUR_LIMIT, COLOUR_PREDICTED } colouring;
    size_t count, capacity;
    struct panel *panels;
    bool crowded; /**< it would have too many panels or series */
};

/** The series that a cell belongs in, made if need be; `part` tells apart several for one cell. nullptr if that would
 *  make the figure crowded. */
struct series *figure_series(struct figure *figure, const struct key *key, size_t part);
void series_add(struct series *series, struct point point);

/** A part of the excess that is 0 throughout is not. */
bool series_is_shown(const struct series *series);

/** Puts panels, series and points in order. */
void figure_sort(struct figure *figure);
void figure_clear(struct figure *figure);

#endif
