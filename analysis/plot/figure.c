#include "analysis/plot/figure.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static struct panel *panel_of(struct figure *figure, const struct key *key) {
    const struct key own = facets_part(&figure->facets, key, ROLE_PANEL);
    for (size_t i = figure->count; i-- > 0;)
        if (key_compare(&figure->panels[i].key, &own) == 0)
            return &figure->panels[i];
    if (figure->count == PANELS_MAX)
        return nullptr;
    figure->panels = reserve(figure->panels, &figure->capacity, figure->count + 1, sizeof *figure->panels);
    figure->panels[figure->count] = (struct panel){own, .shared = *key};
    return &figure->panels[figure->count++];
}

struct series *figure_series(struct figure *figure, const struct key *key, size_t part) {
    struct panel *panel = panel_of(figure, key);
    struct key own = facets_part(&figure->facets, key, ROLE_SERIES);
    own.at[FACET_PART] = part;
    for (size_t i = 0; panel && i < figure->facets.count; i++)
        if (panel->shared.at[i] != key->at[i] || figure->facets.items[i].role > ROLE_SERIES)
            panel->shared.at[i] = 0;
    for (size_t i = 0; panel && i < panel->count; i++)
        if (key_compare(&panel->series[i].key, &own) == 0)
            return &panel->series[i];
    if (!panel || panel->count == SERIES_MAX) {
        figure->crowded = true;
        return nullptr;
    }
    panel->series = reserve(panel->series, &panel->capacity, panel->count + 1, sizeof *panel->series);
    panel->series[panel->count] = (struct series){.key = own};
    return &panel->series[panel->count++];
}

void series_add(struct series *series, struct point point) {
    if (!series)
        return;
    series->points = reserve(series->points, &series->capacity, series->count + 1, sizeof point);
    series->points[series->count++] = point;
}

bool series_is_shown(const struct series *series) {
    bool shown = !series->name || series->judged;
    for (size_t i = 0; i < series->count; i++)
        shown = shown || (series->points[i].y != 0 && !isnan(series->points[i].y));
    return shown;
}

/* Both start with their key. */
static int compare_keyed(const void *a, const void *b) { return key_compare(a, b); }

static int compare_points(const void *a, const void *b) {
    const struct point *first = a, *second = b;
    return first->x != second->x ? COMPARE(first->x, second->x) : COMPARE(second->y, first->y);
}

void figure_sort(struct figure *figure) {
    if (figure->count > 0)
        qsort(figure->panels, figure->count, sizeof *figure->panels, compare_keyed);
    for (struct panel *panel = figure->panels; panel < figure->panels + figure->count; panel++) {
        qsort(panel->series, panel->count, sizeof *panel->series, compare_keyed);
        for (struct series *series = panel->series; series < panel->series + panel->count; series++)
            if (series->count > 0)
                qsort(series->points, series->count, sizeof *series->points, compare_points);
    }
}

void figure_clear(struct figure *figure) {
    for (size_t i = 0; i < figure->count; i++) {
        for (size_t k = 0; k < figure->panels[i].count; k++)
            free(figure->panels[i].series[k].points);
        free(figure->panels[i].series);
    }
    free(figure->panels);
    facets_clear(&figure->facets);
}
