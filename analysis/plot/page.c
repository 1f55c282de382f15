#include "analysis/plot/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/plot/draw.h"
#include "analysis/plot/kinds.h"
#include "base/memory.h"
#include "base/text.h"

/* In inches, for letters of 9 points. */
static constexpr double PLOT_WIDTH = 2.5;
static constexpr double PLOT_HEIGHT = 1.9;
static constexpr double LINE = 0.17;
static constexpr double LETTER = 0.075;
static constexpr double KEY_SAMPLE = 0.55;

static constexpr int TITLE_LETTERS = 40;
static constexpr int LABEL_LETTERS = 60;
static constexpr int VERDICTS_NAMED = 8;

void legend_add(struct legend *legend, char *label, char *style) {
    legend->entries = reserve(legend->entries, &legend->capacity, legend->count + 1, sizeof *legend->entries);
    legend->entries[legend->count++] = (struct entry){label, style};
}

static void name_series(const struct figure *figure, const struct panel *panel, enum regime regime,
                        struct error *text) {
    bool first = true;
    for (const struct series *series = panel->series; series < panel->series + panel->count; series++)
        if (series->regime == regime) {
            char *label = facets_label(&figure->facets, &series->key);
            const char *value = strchr(label, '=');
            error_append(text, "%s%.200s", first ? " (" : ", ",
                         !first && value && !strchr(label, ',') ? value + 2 : label);
            first = false;
            free(label);
        }
    error_append(text, ")");
}

/* "benign (d = 5, 10); inconclusive (d = 15)", or counts where that would be long. */
static void say_verdicts(const struct figure *figure, const struct panel *panel, struct error *text) {
    size_t counts[REGIMES] = {0}, judged = 0;
    for (size_t i = 0; i < panel->count; i++) {
        counts[panel->series[i].regime] += panel->series[i].judged;
        judged += panel->series[i].judged;
    }
    const char *before = text->message[0] ? ": " : "";
    for (size_t k = 1; k <= REGIMES; k++) {
        const enum regime regime = (enum regime)(k % REGIMES);
        if (counts[regime] == 0)
            continue;
        error_append(text, "%s%s", before, regime_names[regime]);
        before = "; ";
        if (counts[regime] < judged && judged > VERDICTS_NAMED)
            error_append(text, " (%zu)", counts[regime]);
        else if (counts[regime] < judged)
            name_series(figure, panel, regime, text);
    }
}

/* The model and the verdict, and below them what else the panel's cells share. With `out` nullptr it only counts lines.
 */
static size_t write_title(FILE *out, const struct figure *figure, const struct panel *panel) {
    struct key settings = panel->shared;
    settings.at[FACET_MODEL] = 0;
    struct error heading = {""};
    if (panel->shared.at[FACET_MODEL])
        error_append(&heading, "%s", figure->facets.job->models[panel->shared.at[FACET_MODEL] - 1].name);
    if (figure->colouring == COLOUR_PREDICTED)
        error_append(&heading, "%spredicted", heading.message[0] ? ": " : "");
    say_verdicts(figure, panel, &heading);
    const struct data *data = &figure->facets.job->study.data;
    if (panel->series->judged && (data->classify || data->source->support == SUPPORT_FILES))
        error_append(&heading, ", in what the noise adds");
    char *label = facets_label(&figure->facets, &settings);
    const size_t below = label[0] ? gnuplot_lines(nullptr, label, TITLE_LETTERS + 4) : 0,
                 above = gnuplot_lines(nullptr, heading.message, TITLE_LETTERS - 4);
    if (out) {
        fputs("set label ", out);
        gnuplot_lines(out, heading.message, TITLE_LETTERS - 4);
        fprintf(out, " at graph 0.5, %.3f center noenhanced font 'sans-serif Bold,9'\nset label ",
                1 + ((double)(below + above) - 0.3) * LINE / PLOT_HEIGHT);
        gnuplot_lines(out, label, TITLE_LETTERS + 4);
        fprintf(out, " at graph 0.5, %.3f center noenhanced font ',8'\n",
                1 + ((double)below - 0.3) * LINE / PLOT_HEIGHT);
    }
    free(label);
    return below + above;
}

/* A row holds the values of the last facet that the panels differ on, if that makes a tidy grid. */
static size_t columns_of(const struct figure *figure) {
    size_t last = FACETS_MAX, run = 1;
    while (figure->count > 1 && figure->panels[0].key.at[last - 1] == figure->panels[1].key.at[last - 1])
        last--;
    while (run < figure->count &&
           memcmp(&figure->panels[run].key, &figure->panels[0].key, (last - 1) * sizeof(size_t)) == 0)
        run++;
    if (figure->count > 3 && run > 1 && run <= 5 && run < figure->count && figure->count % run == 0)
        return run * (size_t)fmax(1, round(sqrt((double)figure->count) / (double)run - 0.2));
    return figure->count <= 3 ? figure->count : (size_t)ceil(sqrt((double)figure->count));
}

struct page {
    double width, height, heading;
    double cell_width, cell_height, left, below; /* a panel with its labels, and where its plot starts */
    size_t columns, key_columns;
    double key_width;
};

static struct page lay_out(const struct figure *figure, const struct legend *legend, const char *title) {
    const struct room room = figure->kind->map ? map_room(figure) : (struct room){0};
    size_t lines = 0, letters = 0;
    for (size_t i = 0; i < figure->count; i++)
        lines = larger(lines, write_title(nullptr, figure, &figure->panels[i]));
    for (size_t i = 0; i < legend->count; i++)
        letters = larger(letters, strnlen(legend->entries[i].label, LABEL_LETTERS));
    struct page page = {.left = 0.75 + room.left,
                        .below = 0.5 + room.below,
                        .columns = columns_of(figure),
                        .key_width = KEY_SAMPLE + LETTER * (double)letters};
    page.cell_width = page.left + PLOT_WIDTH + 0.2 + room.right;
    page.cell_height = page.below + PLOT_HEIGHT + 0.12 + LINE * (double)lines;
    page.width = fmax(page.cell_width * (double)page.columns, page.key_width + 0.2);
    const double key_rows = ceil((double)legend->count / floor((page.width - 0.1) / page.key_width));
    page.key_columns = (size_t)ceil((double)legend->count / fmax(key_rows, 1));
    page.heading =
        title ? 0.1 + 1.3 * LINE * (double)gnuplot_lines(nullptr, title, (size_t)(page.width / LETTER / 1.4)) : 0;
    page.height =
        page.heading + page.cell_height * ceil((double)figure->count / (double)page.columns) + LINE * key_rows + 0.12;
    return page;
}

/* Each entry is a key of its own, so that all formats place it alike. */
static void write_legend(FILE *out, const struct legend *legend, const struct page *page, double top) {
    fputs("\n# The legend\nunset label; unset border; unset grid; unset tics; unset xlabel; unset ylabel; unset "
          "logscale; unset colorbox\n",
          out);
    for (size_t i = 0; i < legend->count; i++) {
        const size_t row = i / page->key_columns, column = i % page->key_columns;
        const double x = page->width / 2 + page->key_width * ((double)column - (double)page->key_columns / 2);
        fprintf(out,
                "set key at screen %.4f, %.4f left center Left reverse samplen 2.5 noenhanced\nplot [0:1] [0:1] NaN "
                "with %s title ",
                x / page->width, (top - LINE * ((double)row + 0.6)) / page->height, legend->entries[i].style);
        char *label = text_format("%.*s", LABEL_LETTERS, legend->entries[i].label);
        gnuplot_text(out, label);
        fputc('\n', out);
        free(label);
    }
}

static void write_preamble(FILE *out, const struct page *page, const struct format *format, const char *output) {
    fprintf(out,
            "set encoding utf8\nset terminal %s size %.*f, %.*f font 'sans-serif,9' fontscale %g linewidth %g "
            "background 'white'\n",
            format->terminal, format->per_inch > 1 ? 0 : 2, page->width * format->per_inch,
            format->per_inch > 1 ? 0 : 2, page->height * format->per_inch, format->font, format->line);
    if (output) {
        char *path = text_format("./%s", output); /* a name that starts with | would be run */
        fputs("set output ", out);
        gnuplot_text(out, path);
        fputc('\n', out);
        free(path);
    }
    fprintf(out,
            "marks = %g\nset multiplot\nunset key\nset border 3 lw 0.8\nset tics out nomirror scale 0.6, 0.3\n"
            "set xtics offset 0, 0.2; set xlabel offset 0, 0.5; set ytics offset 0.4, 0; set ylabel offset 0.8, 0\n"
            "set grid lt 1 lw 0.5 lc rgb '#E8E8E8'\n",
            format->point);
}

char *page_script(const struct figure *figure, const struct format *format, const char *title, const char *output) {
    char *script = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&script, &size);
    if (!out)
        die("out of memory");
    struct legend legend = (figure->kind->map ? map_legend : lines_legend)(figure);
    const struct page page = lay_out(figure, &legend, title);
    write_preamble(out, &page, format, output);
    double bottom = 0;
    for (size_t i = 0; i < figure->count; i++) {
        const size_t row = i / page.columns;
        const double left = page.cell_width * (double)(i % page.columns) + page.left;
        bottom = page.height - page.heading - page.cell_height * (double)(row + 1);
        fprintf(out,
                "\n# Panel %zu\nunset label\nset lmargin at screen %.4f; set rmargin at screen %.4f\n"
                "set bmargin at screen %.4f; set tmargin at screen %.4f\n",
                i + 1, left / page.width, (left + PLOT_WIDTH) / page.width, (bottom + page.below) / page.height,
                (bottom + page.below + PLOT_HEIGHT) / page.height);
        if (i == 0 && title) {
            fputs("set label ", out);
            gnuplot_lines(out, title, (size_t)(page.width / LETTER / 1.4));
            fprintf(out, " at screen 0.5, %.4f center noenhanced font ',11'\n", 1 - LINE / page.height);
        }
        write_title(out, figure, &figure->panels[i]);
        (figure->kind->map ? map_draw : lines_draw)(out, figure, i + 1);
    }
    write_legend(out, &legend, &page, bottom);
    fputs("unset multiplot\n", out);
    for (size_t i = 0; i < legend.count; i++) {
        free(legend.entries[i].label);
        free(legend.entries[i].style);
    }
    free(legend.entries);
    if (fclose(out) != 0)
        die("out of memory");
    return script;
}
