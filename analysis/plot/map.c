/* Panels that map the regime over two facets, a box for each curve. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/plot/draw.h"
#include "analysis/plot/gnuplot.h"
#include "base/memory.h"
#include "base/text.h"

/* Okabe and Ito's, which also differ in brightness. */
static const unsigned colours[REGIMES] = {[REGIME_INCONCLUSIVE] = 0xDDDDDD,
                                          [REGIME_BENIGN] = 0x56B4E9,
                                          [REGIME_TEMPERED] = 0xF0E442,
                                          [REGIME_CATASTROPHIC] = 0xD55E00};

/* Up to so many boxes along a side have labels of their own. */
static constexpr int LABELLED_COLUMNS = 8;
static constexpr int LABELLED_ROWS = 14;
static constexpr int LABEL_LENGTH = 24;

static constexpr double INCHES_PER_LETTER = 0.072;

/* The places on a facet that a panel has, which are drawn side by side from 1. */
struct side {
    const struct facet *facet;
    size_t count, longest;
    size_t *drawn; /* for each place, or 0 */
};

static char *place_text(const struct facet *facet, size_t at) {
    char *text = at ? facet_text(facet, at) : text_copy("none");
    char *cut = text_format(strlen(text) > LABEL_LENGTH ? "%.*s..." : "%.*s", LABEL_LENGTH, text);
    free(text);
    for (char *percent = strchr(cut, '%'); percent; percent = strchr(percent, '%'))
        *percent = ' '; /* a tic's label is a format */
    return cut;
}

static struct side side_of(const struct figure *figure, const struct panel *panel, enum role role) {
    struct side side = {.facet = figure->facets.items};
    while (side.facet->role != role)
        side.facet++;
    side.drawn = allocate(side.facet->count + 1, sizeof *side.drawn);
    for (const struct point *point = panel->series->points; point < panel->series->points + panel->series->count;
         point++)
        side.drawn[(size_t)(role == ROLE_X ? point->x : point->y)] = 1;
    for (size_t at = 0; at <= side.facet->count; at++)
        if (side.drawn[at]) {
            side.drawn[at] = ++side.count;
            char *text = place_text(side.facet, at);
            side.longest = larger(side.longest, strlen(text));
            free(text);
        }
    return side;
}

static bool is_slanted(const struct side *side) {
    return (side->longest + 1) * smaller(side->count, LABELLED_ROWS) > 36;
}

struct room map_room(const struct figure *figure) {
    struct room room = {.right = figure->colouring == COLOUR_LIMIT ? 0.75 : 0};
    for (const struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++) {
        const struct side x = side_of(figure, panel, ROLE_X), y = side_of(figure, panel, ROLE_Y);
        room.left = fmax(room.left, INCHES_PER_LETTER * ((double)y.longest - 4));
        room.below = fmax(room.below, is_slanted(&x) ? 0.7 * INCHES_PER_LETTER * (double)x.longest : 0);
        free(x.drawn);
        free(y.drawn);
    }
    return room;
}

static void write_side(FILE *out, char axis, const struct side *side) {
    fprintf(out, "set %crange [0.5:%zu.5]; set %clabel '%s' noenhanced\nset %ctics scale 0 noenhanced %s (", axis,
            side->count, axis, side->facet->name, axis,
            axis == 'y'        ? ""
            : is_slanted(side) ? "rotate by 45 right"
                               : "norotate center");
    const size_t step = (side->count + LABELLED_ROWS - 1) / LABELLED_ROWS;
    for (size_t at = 0; at <= side->facet->count; at++)
        if (side->drawn[at] && (side->drawn[at] - 1) % step == 0) {
            char *text = place_text(side->facet, at);
            fputs(side->drawn[at] > 1 ? ", " : "", out);
            gnuplot_text(out, text);
            fprintf(out, " %zu", side->drawn[at]);
            free(text);
        }
    fputs(")\n", out);
}

static bool has_shade(const struct figure *figure, const struct point *point) {
    return figure->colouring == COLOUR_LIMIT && point->regime == REGIME_TEMPERED && point->limit > 0;
}

/* One scale serves all panels. */
static void write_scale(FILE *out, const struct figure *figure) {
    double low = INFINITY, high = 0;
    for (const struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++)
        for (const struct point *point = panel->series->points; point < panel->series->points + panel->series->count;
             point++)
            if (has_shade(figure, point)) {
                low = fmin(low, point->limit);
                high = fmax(high, point->limit);
            }
    fprintf(out,
            "set palette defined (0 '#FFFBD5', 1 '#F0E442', 2 '#7FA83B'); set cblabel 'limit'\n%sset logscale cb; set "
            "cbrange [%g:%g]\n",
            high > 20 * low ? "" : "un", high > 0 ? low / 1.05 : 0, high > 0 ? high * 1.05 : 1);
}

void map_draw(FILE *out, const struct figure *figure, size_t number) {
    const struct panel *panel = &figure->panels[number - 1];
    const struct side x = side_of(figure, panel, ROLE_X), y = side_of(figure, panel, ROLE_Y);
    fprintf(out, "$panel%zu << END\n# column row colour shade label regime\n", number);
    for (const struct point *point = panel->series->points; point < panel->series->points + panel->series->count;
         point++) {
        fprintf(out, "%zu %zu %u %g ", x.drawn[(size_t)point->x], y.drawn[(size_t)point->y],
                point->absent ? 0xFFFFFF : colours[point->regime], has_shade(figure, point) ? point->limit : NAN);
        if (isfinite(point->limit))
            fprintf(out, "%.*g", x.count > 6 && point->limit < 0.01 ? 1 : 2, point->limit);
        else
            fputs(point->absent ? "×" : isinf(point->limit) ? "∞" : "?", out);
        fprintf(out, " %s\n", point->absent ? "absent" : regime_names[point->regime]);
    }
    fputs("END\nunset grid; set border 15\n", out);
    write_side(out, 'x', &x);
    write_side(out, 'y', &y);
    if (figure->colouring == COLOUR_LIMIT)
        write_scale(out, figure);
    const bool labelled = x.count <= LABELLED_COLUMNS && y.count <= LABELLED_ROWS;
    const char *box = labelled ? "(0.48):(0.48)" : "(0.5):(0.5)";
    fprintf(out, "plot $panel%zu using 1:2:%s:3 with boxxyerror fs solid noborder lc rgb variable", number, box);
    if (figure->colouring == COLOUR_LIMIT)
        fprintf(out,
                ", \\\n    $panel%zu using ($4 > 0 ? $1 : NaN):2:%s:4 with boxxyerror fs solid noborder lc palette",
                number, box);
    fprintf(out, ", \\\n    $panel%zu using 1:2:(%s) with labels noenhanced font ',%d'\n", number,
            labelled ? "strcol(5)" : "strcol(6) eq 'absent' ? '×' : ''", x.count > 6 ? 7 : 8);
    free(x.drawn);
    free(y.drawn);
}

struct legend map_legend(const struct figure *figure) {
    struct legend legend = {0};
    for (size_t i = 1; i <= REGIMES; i++)
        legend_add(&legend, text_copy(regime_names[i % REGIMES]),
                   text_format("boxes fs solid noborder lc rgb '#%06X'", colours[i % REGIMES]));
    bool absent = false;
    for (const struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++)
        for (size_t i = 0; i < panel->series->count; i++)
            absent = absent || panel->series->points[i].absent;
    if (absent)
        legend_add(&legend, text_copy("absent"), text_copy("points pt 2 ps 0.5 * marks lc rgb 'black'"));
    return legend;
}
