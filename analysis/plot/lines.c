/* Panels of lines. */
#include <math.h>
#include <stdlib.h>

#include "analysis/plot/draw.h"
#include "analysis/plot/kinds.h"
#include "base/memory.h"
#include "base/text.h"

enum { LEGEND_SERIES = 10, ABSENT_MARK = 2, NOT_POSITIVE_MARK = 10 };

/* Every series of the figure, in order. */
struct styles {
    size_t count;
    const struct series **series;
};

static int compare_series(const void *a, const void *b) {
    return key_compare(&(*(const struct series *const *)a)->key, &(*(const struct series *const *)b)->key);
}

/* A part of the excess that is 0 throughout says nothing. */
static bool is_shown(const struct series *series) {
    bool shown = !series->name || series->judged;
    for (size_t i = 0; i < series->count; i++)
        shown = shown || (series->points[i].y != 0 && !isnan(series->points[i].y));
    return shown;
}

static struct styles styles_of(const struct figure *figure) {
    struct styles styles = {0, allocate(figure->count * SERIES_MAX, sizeof(const struct series *))};
    size_t total = 0;
    for (const struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++)
        for (size_t i = 0; i < panel->count; i++)
            if (is_shown(&panel->series[i]))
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
};

/* Okabe and Ito's colours, each with a marker of its own; for more series than those, the viridis scale. */
static struct style style_of(const struct styles *styles, const struct series *series) {
    static const struct style few[] = {{0x0072B2, 7}, {0xD55E00, 5}, {0x009E73, 9}, {0xCC79A7, 13},
                                       {0xE69F00, 6}, {0x56B4E9, 4}, {0x000000, 12}};
    static const unsigned ramp[] = {0x440154, 0x414487, 0x2A788E, 0x22A884, 0x7AD151, 0xD8E219};
    if (series->name) /* the whole in black, and then its parts */
        return few[(series->key.at[FACET_PART] + COUNT_OF(few) - 2) % COUNT_OF(few)];
    size_t index = 0;
    while (key_compare(&styles->series[index]->key, &series->key) != 0)
        index++;
    if (styles->count <= COUNT_OF(few))
        return few[index];
    const double at = (double)(index * (COUNT_OF(ramp) - 1)) / (double)(styles->count - 1);
    const size_t below = smaller((size_t)at, COUNT_OF(ramp) - 2);
    struct style style = {0, few[0].marker};
    for (unsigned shift = 0; shift < 24; shift += 8) {
        const double from = ramp[below] >> shift & 255U, to = ramp[below + 1] >> shift & 255U;
        style.colour |= (unsigned)(from + (at - (double)below) * (to - from) + 0.5) << shift;
    }
    return style;
}

static char *line_style(const struct figure *figure, struct style style) {
    if (!figure->kind->measured)
        return text_format("lines lw 1.5 lc rgb '#%06X'", style.colour);
    return text_format("linespoints lw 1.5 pt %d ps 0.55 * marks lc rgb '#%06X'", style.marker, style.colour);
}

struct range {
    double low, high;
    bool logarithmic;
    double zero; /* where 0 stands on a logarithmic x axis, or 0 */
};

static void include(struct range *range, double value) {
    if (isfinite(value) && (value > 0 || !range->logarithmic)) {
        range->low = fmin(range->low, value);
        range->high = fmax(range->high, value);
    }
}

/* The theory may stretch the axis beyond the measurements, but not squash them. */
static struct range y_extent(const struct panel *panel, bool logarithmic) {
    struct range range = {INFINITY, -INFINITY, logarithmic, 0}, theory = range;
    for (const struct series *series = panel->series; series < panel->series + panel->count; series++)
        for (const struct point *point = series->points; point < series->points + series->count; point++) {
            include(&range, point->y);
            include(&range, point->low);
            include(&range, point->high);
            include(&theory, point->theory);
        }
    if (range.low > range.high)
        return theory;
    return (struct range){fmin(range.low, fmax(theory.low, range.low / 10)),
                          fmax(range.high, fmin(theory.high, range.high * 3)), logarithmic, 0};
}

/* A logarithmic axis spans a decade at least, so that a level curve looks level. Its foot is kept free for marks. */
static struct range y_range(const struct figure *figure, const struct panel *panel) {
    const struct range range = y_extent(panel, !figure->kind->linear);
    double foot = 0.06;
    for (const struct series *series = panel->series; series < panel->series + panel->count; series++)
        for (size_t i = 0; i < series->count; i++)
            foot = isnan(series->points[i].y) || (range.logarithmic && series->points[i].y <= 0 && is_shown(series))
                       ? 0.17
                       : foot;
    if (range.logarithmic && range.low <= range.high) {
        const double decades = log10(range.high) - log10(range.low), margin = (1.1 - decades) / 2;
        return (struct range){fmax(range.low * pow(10, -fmax(margin, foot * decades)), 1e-305),
                              fmin(range.high * pow(10, fmax(margin, 0.06 * decades)), 1e305), true, 0};
    }
    const double high = range.high > 0 ? range.high : 1;
    return (struct range){-foot * high, 1.05 * high, false, 0};
}

static struct range x_range(const struct figure *figure, const struct panel *panel) {
    struct range range = {INFINITY, -INFINITY, !figure->kind->linear, 0};
    bool zero = false;
    for (const struct series *series = panel->series; series < panel->series + panel->count; series++)
        for (size_t i = 0; i < series->count; i++) {
            include(&range, series->points[i].x);
            zero = zero || series->points[i].x == 0;
        }
    if (range.low > range.high)
        range.low = range.high = 1;
    if (!range.logarithmic) {
        const double margin = range.high > range.low ? (range.high - range.low) / 25 : fmax(range.high, 1) / 2;
        return (struct range){range.low - margin, range.high + margin, false, 0};
    }
    if (zero)
        range.low = range.zero = pow(10, floor(log10(range.low)) - ceil(fmax(log10(range.high / range.low), 1) / 4));
    const double margin = range.high > range.low ? pow(range.high / range.low, 0.04) : 3;
    return (struct range){range.low / margin, range.high * margin, true, range.zero};
}

/* The next of 1, 2 and 5 times a power of ten. */
static double round_step(double least) {
    const double power = pow(10, floor(log10(least))), digit = least / power;
    return power * (digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* Powers of ten, with 2 and 5 between them on a short axis. */
static void write_log_tics(FILE *out, const struct range *range) {
    const double decades = log10(range->high) - log10(range->low);
    const int step = decades < 7 ? 1 : (int)round_step(decades / 7), first = (int)floor(log10(range->low));
    const bool plain = decades < 2.3 && range->low > 1e-4 && range->high < 1e5;
    fputs(range->zero > 0 ? "('0' " : "('' ", out);
    fprintf(out, "%g", range->zero > 0 ? range->zero : range->low / 10);
    for (int power = first; power <= log10(range->high); power++)
        for (int digit = 1; digit < (decades < 6 ? 10 : 2); digit++) {
            const double at = digit * pow(10, power);
            const bool labelled = digit == 1 ? power % step == 0 : decades < 2.3 && (digit == 2 || digit == 5);
            if (at < range->low || at > range->high || (range->zero > 0 && log10(at / range->zero) < step - 0.01) ||
                (!labelled && step > 3))
                continue;
            if (labelled && plain)
                fprintf(out, ", '%g' %g", at, at);
            else if (labelled && (digit == 1 || decades < 1.5))
                fprintf(out, ", '%.0d%s10^{%d}' %g", digit > 1 ? digit : 0, digit > 1 ? "·" : "", power, at);
            else
                fprintf(out, ", '' %g 1", at);
        }
    fputs(")", out);
}

static void write_axis(FILE *out, char axis, const struct range *range, const char *label) {
    fprintf(out, "%sset logscale %c; set %crange [%.6g:%.6g]; set %clabel '%s'\nset %ctics ",
            range->logarithmic ? "" : "un", axis, axis, range->low, range->high, axis, label, axis);
    if (range->logarithmic)
        write_log_tics(out, range);
    else
        fprintf(out, "%g", round_step((range->high - range->low) / 6));
    fputc('\n', out);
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
    const struct range x = x_range(figure, panel), y = y_range(figure, panel);
    const struct styles styles = styles_of(figure);
    size_t points = 0;
    for (size_t i = 0; i < panel->count; i++) {
        write_data(out, number, i, &panel->series[i], &x);
        points += panel->series[i].count;
    }
    write_axis(out, 'x', &x, figure->kind->x_label);
    write_axis(out, 'y', &y, figure->kind->y_label);
    if (points == 0)
        fputs("set label 'absent' at graph 0.5, 0.5 center\n", out);
    fputs("plot NaN", out);
    for (size_t i = 0, marked = 0; i < panel->count; i++) {
        const struct series *series = &panel->series[i];
        char block[64];
        snprintf(block, sizeof block, "$panel%zu_%zu", number, i + 1);
        if (series->count > 0 && is_shown(series))
            write_plots(out, figure, block, series, style_of(&styles, series), &y, 0.03 + 0.025 * (double)(marked % 4));
        marked += (content_of(series, &y) & (HAS_ABSENT | HAS_NOT_POSITIVE)) != 0;
    }
    fputc('\n', out);
    free(styles.series);
}

struct legend lines_legend(const struct figure *figure) {
    const struct styles styles = styles_of(figure);
    struct legend legend = {0};
    const size_t listed = smaller(styles.count, LEGEND_SERIES * (styles.count > 2 * (size_t)LEGEND_SERIES ? 1 : 2));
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
        const struct range y = y_range(figure, panel);
        for (size_t i = 0; i < panel->count; i++)
            content |= is_shown(&panel->series[i]) ? content_of(&panel->series[i], &y) : 0;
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
