/* Panels of lines. */
#include <math.h>
#include <stdlib.h>

#include "analysis/plot/draw.h"
#include "analysis/plot/kinds.h"
#include "analysis/plot/range.h"
#include "base/memory.h"
#include "base/text.h"

static constexpr int LEGEND_SERIES = 20;
static constexpr int ABSENT_MARK = 2;
static constexpr int NOT_POSITIVE_MARK = 10;

/* Every series of the figure, in order. */
struct styles {
    size_t count;
    const struct series **series;
};

static int compare_series(const void *a, const void *b) {
    return key_compare(&(*(const struct series *const *)a)->key, &(*(const struct series *const *)b)->key);
}

static struct styles styles_of(const struct figure *figure) {
    struct styles styles = {0, allocate(figure->count * SERIES_MAX, sizeof(const struct series *))};
    size_t total = 0;
    for (const struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++)
        for (size_t i = 0; i < panel->count; i++)
            if (series_is_shown(&panel->series[i]))
                styles.series[total++] = &panel->series[i];
    qsort(styles.series, total, sizeof(const struct series *), compare_series);
    for (size_t i = 0; i < total; i++)
        if (styles.count == 0 || compare_series(&styles.series[styles.count - 1], &styles.series[i]) != 0)
            styles.series[styles.count++] = styles.series[i];
    return styles;
}

struct style {
    unsigned colour;
    int marker;
    bool bold; /* so that it shows behind a part that equals it */
};

/* Okabe and Ito's colours, each with a marker of its own; for more series than those, the viridis scale. */
static struct style style_of(const struct styles *styles, const struct series *series) {
    static const struct style few[] = {{0x0072B2, 7, false},  {0xD55E00, 5, false}, {0x009E73, 9, false},
                                       {0xCC79A7, 13, false}, {0xE69F00, 6, false}, {0x56B4E9, 4, false},
                                       {0x000000, 12, false}};
    static const unsigned ramp[] = {0x440154, 0x414487, 0x2A788E, 0x22A884, 0x7AD151, 0xD8E219};
    if (series->name) /* the whole in black, and then its parts */
        return series->key.at[FACET_PART] == 1 ? (struct style){0, 12, true} : few[series->key.at[FACET_PART] - 2];
    size_t index = 0;
    while (key_compare(&styles->series[index]->key, &series->key) != 0)
        index++;
    if (styles->count <= COUNT_OF(few))
        return few[index];
    const size_t steps = COUNT_OF(ramp) - 1;
    const double at = (double)(index * steps) / (double)(styles->count - 1);
    const size_t below = smaller((size_t)at, steps - 1);
    struct style style = {0, few[index % COUNT_OF(few)].marker, false};
    for (unsigned shift = 0; shift < 24; shift += 8) {
        const double from = ramp[below] >> shift & 255U, to = ramp[below + 1] >> shift & 255U;
        style.colour |= (unsigned)(from + (at - (double)below) * (to - from) + 0.5) << shift;
    }
    return style;
}

static char *line_style(const struct figure *figure, struct style style) {
    if (!figure->kind->measured)
        return text_format("lines lw 1.5 lc rgb '#%06X'", style.colour);
    return text_format("linespoints lw %g pt %d ps %g * marks lc rgb '#%06X'", style.bold ? 3.0 : 1.5, style.marker,
                       style.bold ? 0.85 : 0.55, style.colour);
}

/* A blank row breaks the lines, which is done after ridge 0. */
static void write_data(FILE *out, size_t number, size_t index, const struct series *series, const struct range *x) {
    fprintf(out, "$panel%zu_%zu << END\n# x value lower_quartile upper_quartile theory\n", number, index + 1);
    for (const struct point *point = series->points; point < series->points + series->count; point++) {
        const double values[] = {point->x > 0 ? point->x : x->zero, point->y, point->low, point->high, point->theory};
        for (size_t i = 0; i < COUNT_OF(values); i++)
            if (isfinite(values[i]))
                fprintf(out, "%.10g ", values[i]);
            else
                fputs("NaN ", out);
        fputs(point->x == 0 && x->logarithmic ? "\n\n" : "\n", out);
    }
    fputs("END\n", out);
}

enum content { HAS_BAND = 1, HAS_THEORY = 2, HAS_ABSENT = 4, HAS_NOT_POSITIVE = 8 };

static unsigned content_of(const struct series *series, const struct range *y) {
    unsigned content = 0;
    for (const struct point *point = series->points; point < series->points + series->count; point++)
        content |= (point->high > point->low ? HAS_BAND : 0U) | (isfinite(point->theory) ? HAS_THEORY : 0U) |
                   (isnan(point->y) ? HAS_ABSENT : 0U) | (y->logarithmic && point->y <= 0 ? HAS_NOT_POSITIVE : 0U);
    return content;
}

static void write_plots(FILE *out, const struct figure *figure, const char *block, const struct series *series,
                        struct style style, const struct range *y, double height) {
    const unsigned content = content_of(series, y);
    const double foot =
        y->logarithmic ? pow(y->low, 1 - height) * pow(y->high, height) : y->low + height * (y->high - y->low);
    char *line = line_style(figure, style);
    if (content & HAS_BAND)
        fprintf(out, ", \\\n    %s using 1:3:4 with filledcurves fc rgb '#%06X' fs transparent solid 0.2 noborder",
                block, style.colour);
    fprintf(out, ", \\\n    %s using 1:2 with %s", block, line);
    if (content & HAS_THEORY)
        fprintf(out, ", \\\n    %s using 1:5 with lines lw 1.2 dt (6, 5) lc rgb '#%06X'", block, style.colour);
    /* No line passes through such a point. Gnuplot may crash on these styles if a value is missing. */
    const struct point *first = series->points;
    const bool apart = series->count == 1 || (y->logarithmic && first->x == 0);
    if (apart && first->high > first->low && (first->low > 0 || !y->logarithmic))
        fprintf(out, ", \\\n    %s every ::0:0:0:0 using 1:3:(0):($4 - $3) with vectors nohead lw 5 lc rgb '#BB%06X'",
                block, style.colour);
    if (apart && isfinite(first->theory))
        fprintf(out, ", \\\n    %s every ::0:0:0:0 using 1:5 with points pt '- -' tc rgb '#%06X'", block, style.colour);
    if (content & HAS_ABSENT)
        fprintf(out,
                ", \\\n    %s using 1:(strcol(2) eq 'NaN' ? %g : NaN) with points pt %d ps 0.7 * marks lw 1.3 lc rgb "
                "'#%06X'",
                block, foot, ABSENT_MARK, style.colour);
    if (content & HAS_NOT_POSITIVE)
        fprintf(out, ", \\\n    %s using 1:($2 <= 0 ? %g : NaN) with points pt %d ps 0.7 * marks lc rgb '#%06X'", block,
                foot, NOT_POSITIVE_MARK, style.colour);
    free(line);
}

void lines_draw(FILE *out, const struct figure *figure, size_t number) {
    const struct panel *panel = &figure->panels[number - 1];
    const struct range x = range_of_x(figure, panel), y = range_of_y(figure, panel);
    const struct styles styles = styles_of(figure);
    size_t points = 0;
    for (size_t i = 0; i < panel->count; i++) {
        write_data(out, number, i, &panel->series[i], &x);
        points += panel->series[i].count;
    }
    range_write(out, 'x', &x, figure_x_label(figure));
    range_write(out, 'y', &y, figure_y_label(figure));
    if (points == 0)
        fputs("set label 'absent' at graph 0.5, 0.5 center\n", out);
    fputs("plot NaN", out);
    for (size_t i = 0, marked = 0; i < panel->count; i++) {
        const struct series *series = &panel->series[i];
        char block[64];
        snprintf(block, sizeof block, "$panel%zu_%zu", number, i + 1);
        if (series->count > 0 && series_is_shown(series))
            write_plots(out, figure, block, series, style_of(&styles, series), &y, 0.03 + 0.025 * (double)(marked % 4));
        marked += (content_of(series, &y) & (HAS_ABSENT | HAS_NOT_POSITIVE)) != 0;
    }
    fputc('\n', out);
    free(styles.series);
}

struct legend lines_legend(const struct figure *figure) {
    const struct styles styles = styles_of(figure);
    struct legend legend = {0};
    const size_t listed = styles.count > LEGEND_SERIES ? LEGEND_SERIES / 2 : styles.count;
    for (size_t k = 0; k < listed; k++) {
        const struct series *series = styles.series[listed > 1 ? k * (styles.count - 1) / (listed - 1) : 0];
        char *label = series->name ? text_copy(series->name) : facets_label(&figure->facets, &series->key);
        if (!label[0]) {
            free(label);
            label = text_copy(figure->kind->measured ? "median" : "eigenvalues");
        }
        legend_add(&legend, label, line_style(figure, style_of(&styles, series)));
    }
    free(styles.series);
    unsigned content = 0;
    for (const struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++) {
        const struct range y = range_of_y(figure, panel);
        for (size_t i = 0; i < panel->count; i++)
            content |= series_is_shown(&panel->series[i]) ? content_of(&panel->series[i], &y) : 0;
    }
    if (content & HAS_BAND)
        legend_add(&legend, text_copy("quartiles"), text_copy("boxes fs solid 0.25 noborder lc rgb '#555555'"));
    if (content & HAS_THEORY)
        legend_add(&legend, text_copy(figure->kind->dashed), text_copy("lines lw 1.2 dt (6, 5) lc rgb '#555555'"));
    if (content & HAS_ABSENT)
        legend_add(&legend, text_copy("absent"),
                   text_format("points pt %d ps 0.7 * marks lw 1.3 lc rgb '#555555'", ABSENT_MARK));
    if (content & HAS_NOT_POSITIVE)
        legend_add(&legend, text_copy("0 or less"),
                   text_format("points pt %d ps 0.7 * marks lc rgb '#555555'", NOT_POSITIVE_MARK));
    return legend;
}
