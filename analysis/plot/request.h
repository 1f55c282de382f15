/* From what the user asks for to a filled figure. */
#ifndef TEMPERED_ANALYSIS_PLOT_REQUEST_H
#define TEMPERED_ANALYSIS_PLOT_REQUEST_H

#include "analysis/plot/kinds.h"

/** Lists of facets are separated by commas, and nullptr leaves the choice open. */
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
