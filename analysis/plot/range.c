#include "analysis/plot/range.h"

#include <math.h>

#include "analysis/plot/kinds.h"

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
struct range range_of_y(const struct figure *figure, const struct panel *panel) {
    const struct range range = y_extent(panel, !figure->kind->linear);
    double foot = 0.06;
    for (const struct series *series = panel->series; series < panel->series + panel->count; series++)
        for (size_t i = 0; i < series->count; i++)
            foot =
                isnan(series->points[i].y) || (range.logarithmic && series->points[i].y <= 0 && series_is_shown(series))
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

struct range range_of_x(const struct figure *figure, const struct panel *panel) {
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

static void write_tic(FILE *out, const struct range *range, int digit, int power, int step) {
    const double decades = log10(range->high) - log10(range->low), at = digit * pow(10, power);
    const bool plain = decades < 2.3 && range->low > 1e-4 && range->high < 1e5;
    const bool labelled = digit == 1 ? power % step == 0 : (plain || decades < 1.5) && (digit == 2 || digit == 5);
    if (at < range->low || at > range->high || (range->zero > 0 && log10(at / range->zero) < step - 0.01))
        return;
    if (labelled && plain)
        fprintf(out, ", '%g' %g", at, at);
    else if (labelled)
        fprintf(out, ", '%.0d%s10^{%d}' %g", digit > 1 ? digit : 0, digit > 1 ? "·" : "", power, at);
    else if (step <= 2)
        fprintf(out, ", '' %g 1", at);
}

/* Powers of ten, with 2 and 5 between them on a short axis. The first tic is for 0, or else out of sight. */
static void write_log_tics(FILE *out, const struct range *range) {
    const double decades = log10(range->high) - log10(range->low);
    const int step = decades < 7 ? 1 : (int)round_step(decades / 7);
    fprintf(out, "('%s' %g", range->zero > 0 ? "0" : "", range->zero > 0 ? range->zero : range->low / 10);
    for (int power = (int)floor(log10(range->low)); power <= log10(range->high); power++)
        for (int digit = 1; digit < (decades < 6 ? 10 : 2); digit++)
            write_tic(out, range, digit, power, step);
    fputc(')', out);
}

void range_write(FILE *out, char axis, const struct range *range, const char *label) {
    fprintf(out, "%sset logscale %c; set %crange [%.6g:%.6g]; set %clabel '%s'\nset %ctics ",
            range->logarithmic ? "" : "un", axis, axis, range->low, range->high, axis, label, axis);
    if (range->logarithmic)
        write_log_tics(out, range);
    else
        fprintf(out, "%g", round_step((range->high - range->low) / 6));
    fputc('\n', out);
}
