#include "analysis/plot/facets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static constexpr int VALUES_LISTED = 12;

static void gather_values(struct facet *facet, const struct job *job) {
    size_t capacity = 0, axis = 0;
    for (const struct model *model = job->models; model < job->models + job->model_count; model++) {
        if (!axes_find(model, facet->name, &axis))
            continue;
        const struct setting *setting = &model->axes[axis];
        facet->values = reserve(facet->values, &capacity, facet->count + setting->count, sizeof *facet->values);
        memcpy(facet->values + facet->count, setting->values, setting->count * sizeof *facet->values);
        qsort(facet->values, facet->count + setting->count, sizeof *facet->values, value_compare);
        const size_t total = facet->count + setting->count;
        facet->count = 1;
        for (size_t i = 1; i < total; i++)
            if (value_compare(&facet->values[facet->count - 1], &facet->values[i]) != 0)
                facet->values[facet->count++] = facet->values[i];
    }
}

char *facet_text(const struct facet *facet, size_t at) {
    const struct value *value = &facet->values[at - 1];
    if (value->text)
        return text_copy(value->text);
    return text_format(value->number == floor(value->number) && value->number < 1e7 ? "%.0f" : "%.4g", value->number);
}

bool facets_find(const struct facets *facets, const char *name, size_t *facet, struct error *error) {
    const char *names[FACETS_MAX];
    size_t count = 0;
    for (*facet = 0; *facet < facets->count; ++*facet) {
        if (facets->items[*facet].count == 0)
            continue;
        names[count] = facets->items[*facet].name;
        if (strcmp(names[count++], name) == 0)
            return true;
    }
    error_set(error, in_file(facets->file), "has no axis '%.80s'", name);
    text_suggest(error, name, names, count);
    return false;
}

/* A number need only have the four digits that a figure shows, unless it is whole. */
static bool choose_value(struct facet *facet, const char *text) {
    const double wanted = formula_constant(text);
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i < facet->count; i++) {
        const struct value *value = &facet->values[i], written = {.text = (char *)text, .formula = value->formula};
        const double distance =
            value->text ? (value_compare(value, &written) == 0 ? 0 : INFINITY) : fabs(value->number - wanted);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    const bool found = least == 0 || (isfinite(least) && least <= 5e-4 * wanted &&
                                      facet->values[nearest].number != floor(facet->values[nearest].number));
    facet->chosen[nearest] |= found;
    return found;
}

static bool no_such_value(const struct facets *facets, const struct facet *facet, const char *text,
                          struct error *error) {
    error_set(error, in_file(facets->file), "has no %s = %.80s", facet->name, text);
    for (size_t i = 0; i < smaller(facet->count, VALUES_LISTED); i++) {
        char *value = facet_text(facet, i + 1);
        error_append(error, "%s%.80s", i ? ", " : "; choose from ", value);
        free(value);
    }
    error_append(error, "%s", facet->count > VALUES_LISTED ? ", ..." : "");
    text_flatten(error->message);
    return false;
}

/* A formula may hold commas, so the list is first tried whole. */
static bool apply_choice(struct facets *facets, char *choice, struct error *error) {
    char *list = choice;
    size_t index = 0;
    if (!facets_find(facets, strsep(&list, "="), &index, error))
        return false;
    struct facet *facet = &facets->items[index];
    if (!facet->chosen)
        facet->chosen = allocate(facet->count, sizeof *facet->chosen);
    if (list && choose_value(facet, list))
        return true;
    for (char *item = strsep(&list, ","); item; item = strsep(&list, ","))
        if (!choose_value(facet, item + strspn(item, " ")))
            return no_such_value(facets, facet, item, error);
    return true;
}

static size_t place_of(const struct facet *facet, const struct value *value) {
    const struct value *found = bsearch(value, facet->values, facet->count, sizeof *value, value_compare);
    return (size_t)(found - facet->values) + 1;
}

static bool is_chosen(const struct facet *facet, size_t at) {
    return !facet->chosen || at == 0 || facet->chosen[at - 1];
}

/* 1 if the model lacks the axis. */
static size_t count_chosen(const struct facet *facet, const struct model *model) {
    size_t axis = 0, count = 0;
    if (!axes_find(model, facet->name, &axis))
        return 1;
    for (size_t i = 0; i < model->axes[axis].count; i++)
        count += is_chosen(facet, place_of(facet, &model->axes[axis].values[i]));
    return count;
}

bool facets_want(const struct facets *facets, const struct model *model) {
    bool wanted = is_chosen(&facets->items[FACET_MODEL], (size_t)(model - facets->job->models) + 1);
    for (size_t i = FACET_AXES; i < facets->count; i++)
        wanted = wanted && count_chosen(&facets->items[i], model) > 0;
    return wanted;
}

bool facets_choose(struct facets *facets, const struct job *job, const char *file, char *const *choices, size_t count,
                   struct error *error) {
    const struct axes axes = axes_of(job);
    *facets =
        (struct facets){job,
                        file,
                        FACET_AXES + axes.count,
                        {{"model", job->model_count, .values = allocate(job->model_count, sizeof(struct value))}}};
    for (size_t i = 0; i < job->model_count; i++)
        facets->items[FACET_MODEL].values[i].text = job->models[i].name;
    for (size_t i = 0; i < axes.count; i++) {
        facets->items[FACET_AXES + i].name = axes.names[i];
        gather_values(&facets->items[FACET_AXES + i], job);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        char *choice = text_copy(choices[i]);
        ok = apply_choice(facets, choice, error);
        free(choice);
    }
    size_t models = 0;
    for (const struct model *model = job->models; ok && model < job->models + job->model_count; model++) {
        const bool wanted = facets_want(facets, model);
        models += wanted;
        for (size_t i = FACET_AXES; wanted && i < facets->count; i++)
            facets->items[i].free |= count_chosen(&facets->items[i], model) > 1;
    }
    facets->items[FACET_MODEL].free = models > 1;
    return ok && (models > 0 || fail(error, in_file(file), "no model has all of the chosen values"));
}

void facets_clear(struct facets *facets) {
    for (size_t i = 0; i < facets->count; i++) {
        free(facets->items[i].values);
        free(facets->items[i].chosen);
    }
}

bool facets_key(const struct facets *facets, const struct model *model, const struct position *position, size_t except,
                struct key *key) {
    *key = (struct key){{(size_t)(model - facets->job->models) + 1}};
    for (size_t i = FACET_AXES, axis = 0; i < facets->count; i++) {
        const struct facet *facet = &facets->items[i];
        if (i != except && axes_find(model, facet->name, &axis))
            key->at[i] = place_of(facet, &model->axes[axis].values[position->at[axis]]);
        if (!is_chosen(facet, key->at[i]))
            return false;
    }
    return true;
}

struct key facets_part(const struct facets *facets, const struct key *key, enum role role) {
    struct key part = {{0}};
    for (size_t i = 0; i < facets->count; i++)
        if (facets->items[i].role == role && facets->items[i].free)
            part.at[i] = key->at[i];
    return part;
}

char *facets_label(const struct facets *facets, const struct key *key) {
    struct error label = {""};
    for (size_t i = 0; i < facets->count; i++)
        if (key->at[i]) {
            char *value = facet_text(&facets->items[i], key->at[i]);
            error_append(&label, "%s%s%s%.200s", label.message[0] ? ", " : "", i ? facets->items[i].name : "",
                         i ? " = " : "", value);
            free(value);
        }
    return text_copy(label.message);
}

int key_compare(const struct key *a, const struct key *b) {
    size_t i = 0;
    while (i + 1 < FACETS_MAX && a->at[i] == b->at[i])
        i++;
    return COMPARE(a->at[i], b->at[i]);
}
