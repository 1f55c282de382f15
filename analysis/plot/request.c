#include "analysis/plot/request.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The first facet without a role in the order of interest, and a free one if there is any. */
static struct facet *spare_facet(struct facets *facets, size_t first, bool must_be_free) {
    size_t order[FACETS_MAX + 1] = {first, FACET_RIDGE}, count = 2;
    for (size_t i = FACET_AXES + AXIS_PARAMS; i < facets->count; i++)
        order[count++] = i;
    order[count++] = FACET_D;
    order[count++] = FACET_NOISE;
    order[count++] = FACET_N;
    for (int pass = 0; pass < 2 - must_be_free; pass++)
        for (size_t i = 0; i < count + !must_be_free; i++) {
            struct facet *facet = &facets->items[i < count ? order[i] : FACET_MODEL];
            if (facet->role == ROLE_PANEL && facet->count > 0 && (facet->free || pass > 0))
                return facet;
        }
    return nullptr;
}

static bool assign(struct facets *facets, const char *name, enum role from, enum role to, struct error *error) {
    size_t index = 0;
    if (!facets_find(facets, name, &index, error))
        return false;
    if (facets->items[index].role != from)
        return fail(error, in_file(nullptr), "%s already has another use in this figure", name);
    facets->items[index].role = to;
    return true;
}

static bool arrange_map(struct facets *facets, const struct request *request, struct error *error) {
    facets->items[FACET_N].role = ROLE_IGNORED;
    if ((request->x && !assign(facets, request->x, ROLE_PANEL, ROLE_X, error)) ||
        (request->y && !assign(facets, request->y, ROLE_PANEL, ROLE_Y, error)))
        return false;
    for (enum role role = ROLE_Y; role >= ROLE_X; role--) {
        struct facet *facet =
            (role == ROLE_X ? request->x : request->y) ? nullptr : spare_facet(facets, FACET_RIDGE, false);
        if (facet)
            facet->role = role;
    }
    return true;
}

static bool arrange_lines(struct facets *facets, const struct request *request, struct error *error) {
    const struct kind *kind = request->kind;
    if (kind->x != NO_FACET) {
        facets->items[kind->x].role = ROLE_X;
    } else {
        facets->items[FACET_NOISE].role = facets->items[FACET_RIDGE].role = ROLE_IGNORED;
        facets->items[FACET_N].role = ROLE_SERIES;
    }
    struct facet *series =
        kind->series == NO_FACET || request->panels ? nullptr : spare_facet(facets, kind->series, true);
    if (series)
        series->role = ROLE_SERIES;
    if (!request->panels)
        return true;
    for (size_t i = 0; i < facets->count; i++)
        if (facets->items[i].role == ROLE_PANEL)
            facets->items[i].role = ROLE_SERIES;
    char *copy = text_copy(request->panels), *list = strcmp(copy, "none") == 0 ? nullptr : copy;
    bool ok = true;
    for (char *name = strsep(&list, ","); ok && name; name = strsep(&list, ","))
        ok = assign(facets, name + strspn(name, " "), ROLE_SERIES, ROLE_PANEL, error);
    free(copy);
    return ok;
}

static bool too_crowded(const struct facets *facets, struct error *error) {
    error_set(error, in_file(facets->file), "a figure holds %d panels of %d lines; choose fewer with --at", PANELS_MAX,
              SERIES_MAX);
    const char *before = " on ";
    for (const struct facet *facet = facets->items; facet < facets->items + facets->count; facet++)
        if (facet->free && facet->role <= ROLE_SERIES) {
            error_append(error, "%s%s", before, facet->name);
            before = " or ";
        }
    return false;
}

bool figure_fill(struct figure *figure, const struct store *store, const struct request *request, struct error *error) {
    const struct job *job = store->job;
    const struct kind *kind = request->kind;
    *figure = (struct figure){kind, .colouring = request->colouring};
    bool ok = facets_choose(&figure->facets, job, store->path, request->choices, request->choice_count, error) &&
              (kind->map ? arrange_map : arrange_lines)(&figure->facets, request, error);
    for (const struct model *model = job->models; ok && model < job->models + job->model_count; model++) {
        if (figure->crowded || !facets_want(&figure->facets, model))
            continue;
        struct filler filler = {figure, model, job_theory(job, model), job->study.trials};
        ok = (!kind->take_cell || each_cell(store, model, kind->decomposed, kind->take_cell, &filler, error)) &&
             (!kind->take_curve || each_curve(store, model, kind->take_curve, &filler, error));
        theory_free(filler.theory);
    }
    figure_sort(figure);
    return ok && (!figure->crowded || too_crowded(&figure->facets, error));
}
