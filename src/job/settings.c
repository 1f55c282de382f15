#include "job/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void names_add(struct names *names, const char *name) {
    if (names->count == NAMES_MAX)
        die("NAMES_MAX is too small");
    names->items[names->count++] = name;
}

void names_add_params(struct names *names, const struct param *table) {
    for (; table->name; table++)
        names_add(names, table->name);
}

static bool names_find(const struct names *names, const char *name, size_t *index) {
    for (*index = 0; *index < names->count; ++*index)
        if (strcmp(names->items[*index], name) == 0)
            return true;
    return false;
}

static bool is_empty(const struct node *node) { return node->kind == NODE_SCALAR && node->text[0] == '\0'; }

static bool is_map(const struct node *node, const char *what, struct error *error) {
    return node->kind == NODE_MAP || fail(error, node->place, "%s must be a map of 'key: value' pairs", what);
}

/* Inside {braces} YAML ends a value at any comma, and takes the rest for a key. */
static bool follows_stray_comma(const struct node *map, size_t key) {
    const char *text = map->items[key]->text;
    return key > 0 && is_empty(map->items[key + 1]) && map->items[key - 1]->kind == NODE_SCALAR &&
           (strspn(text, "0123456789") > 0 || strchr(text, ')'));
}

bool read_keys(const struct node *map, const char *what, const struct names *valid, struct error *error) {
    if (!is_map(map, what, error))
        return false;
    for (size_t i = 0, unused = 0; i < map->count; i += 2) {
        const struct node *key = map->items[i];
        if (names_find(valid, key->text, &unused))
            continue;
        if (follows_stray_comma(map, i))
            return fail(error, key->place,
                        "%.80s: the comma in '%.80s,%.80s' ends the value; write decimals with a point, a list in "
                        "[brackets], and a formula with commas in quotes",
                        map->items[i - 2]->text, map->items[i - 1]->text, key->text);
        error_set(error, key->place, "unknown key '%.80s' in %s", key->text, what);
        text_suggest(error, key->text, valid->items, valid->count);
        return false;
    }
    return true;
}

const struct node *read_required(const struct node *map, const char *key, const char *what, struct error *error) {
    if (!is_map(map, what, error))
        return nullptr;
    const struct node *value = node_get(map, key);
    if (value)
        return value;
    error_set(error, map->place, "%s needs the key '%s'", what, key);
    for (size_t i = 0; strlen(key) > 1 && i < map->count; i += 2)
        if (text_is_near(map->items[i]->text, key))
            error_set(error, map->items[i]->place, "unknown key '%.80s' in %s; did you mean '%s'?", map->items[i]->text,
                      what, key);
    return nullptr;
}

static bool is_one_value(const struct node *node, const char *key, struct error *error) {
    if (is_empty(node))
        return fail(error, node->place, "%s has no value", key);
    return node->kind == NODE_SCALAR || fail(error, node->place, "%s takes a single value here, not a %s", key,
                                             node->kind == NODE_LIST ? "list" : "map");
}

bool read_choice(const struct node *node, const char *key, const struct names *valid, size_t *index,
                 struct error *error) {
    if (!is_one_value(node, key, error))
        return false;
    if (names_find(valid, node->text, index))
        return true;
    error_set(error, node->place, "unknown %s '%.80s'", key, node->text);
    text_suggest(error, node->text, valid->items, valid->count);
    return false;
}

static bool read_numeric(const struct node *node, const struct param *param, enum form form, struct value *value,
                         struct error *error) {
    if (!text_to_number(node->text, &value->number)) {
        struct formula *formula = formula_new(node->text, form == FORM_FORMULA_AXIS ? &scope_n_d : &scope_none,
                                              param->name, node->place, error);
        if (!formula)
            return false;
        if (!formula_is_constant(formula)) {
            *value = (struct value){NAN, text_copy(node->text), formula};
            return true;
        }
        const double number = formula_evaluate(formula, nullptr, nullptr);
        value->number = number > 0 ? param_round(param, number) : number;
        formula_free(formula);
    }
    value->number += 0.0; /* -0 is 0 */
    char *objection = param_objection(param, value->number);
    if (objection)
        error_set(error, node->place, "%s must be %s, not %.200s", param->name, objection, node->text);
    const bool ok = !objection;
    free(objection);
    return ok;
}

static bool has_extension(const char *text) {
    const char *dot = strrchr(text, '.');
    return dot && isalpha((unsigned char)dot[1]) && !strpbrk(dot, "+-*/^() ");
}

static bool read_value(const struct node *node, const struct param *param, enum form form, struct value *value,
                       struct error *error) {
    if (!is_one_value(node, param->name, error))
        return false;
    if (param_is_numeric(param))
        return read_numeric(node, param, form, value, error);
    value->text = text_copy(node->text);
    if (param->type != PARAM_FUNCTION && param->type != PARAM_SEQUENCE)
        return true;
    value->formula = formula_new(node->text, param->scope, param->name, node->place, error);
    return value->formula || (param->type == PARAM_SEQUENCE && has_extension(node->text));
}

static bool read_plain(const struct node *node, const struct param *param, double *number, struct error *error) {
    struct value value = {0};
    const bool ok =
        node && is_one_value(node, param->name, error) && read_numeric(node, param, FORM_NUMBER, &value, error);
    *number = value.number;
    return ok;
}

/* To 12 digits, so that 0.001 is the same number in a range as in a list. */
static double tidy(double number) {
    char text[32];
    snprintf(text, sizeof text, "%.11e", number);
    return strtod(text, nullptr);
}

static bool fill_range(struct setting *setting, double from, double to, size_t count, bool logarithmic,
                       struct error *error) {
    setting->values = allocate(count, sizeof *setting->values);
    for (size_t i = 0; i < count; i++) {
        const double part = (double)i / (double)larger(count - 1, 1);
        double number = tidy(logarithmic ? exp(log(from) + part * (log(to) - log(from))) : from + part * (to - from));
        if (i == 0 || i == count - 1)
            number = i == 0 ? from : to;
        number = param_round(setting->param, number);
        char *objection = param_objection(setting->param, number);
        if (objection) {
            error_set(error, setting->place, "%s must be %s, but its range has %g", setting->param->name, objection,
                      number);
            free(objection);
            return false;
        }
        if (i == 0 || number != setting->values[setting->count - 1].number)
            setting->values[setting->count++].number = number;
    }
    return true;
}

static bool read_range(const struct node *range, struct setting *setting, struct error *error) {
    static const struct names keys = {4, {"from", "to", "count", "scale"}}, scales = {2, {"linear", "log"}};
    static const struct param count_param = {"count", PARAM_COUNT, .most = AXIS_VALUES_MAX};
    const struct param *param = setting->param;
    double from = 0, to = 0, count = 0;
    size_t logarithmic = 0;
    if (!read_keys(range, "a range", &keys, error) ||
        !read_plain(read_required(range, "from", "a range", error), param, &from, error) ||
        !read_plain(read_required(range, "to", "a range", error), param, &to, error) ||
        !read_plain(read_required(range, "count", "a range", error), &count_param, &count, error))
        return false;
    const struct node *scale = node_get(range, "scale");
    if (scale && !read_choice(scale, "scale", &scales, &logarithmic, error))
        return false;
    if (logarithmic && (from == 0 || to == 0))
        return fail(error, range->place, "%s: a log range cannot reach 0; list the values instead", param->name);
    if (count == 1 && from != to)
        return fail(error, range->place, "%s: a range includes both ends, so its count is at least 2", param->name);
    return fill_range(setting, from, to, (size_t)count, logarithmic, error);
}

static bool read_items(const struct node *const *items, size_t count, enum form form, struct setting *setting,
                       struct error *error) {
    if (count == 0 && setting->param->type != PARAM_NAMES)
        return fail(error, setting->place, "%s is an empty list", setting->param->name);
    if (count > AXIS_VALUES_MAX)
        return fail(error, setting->place, "%s lists more than %d values", setting->param->name, AXIS_VALUES_MAX);
    setting->values = allocate(count, sizeof *setting->values);
    for (size_t i = 0; i < count; i++)
        if (!read_value(items[i], setting->param, form, &setting->values[setting->count++], error))
            return false;
    return true;
}

static bool sort_values(struct setting *setting, struct error *error) {
    qsort(setting->values, setting->count, sizeof *setting->values, value_compare);
    for (const struct value *value = setting->values + 1; value < setting->values + setting->count; value++)
        if (value_compare(value - 1, value) == 0)
            return fail(error, setting->place, "%s lists %.80s twice", setting->param->name,
                        value->text ? value->text : text_number(value->number).text);
    return true;
}

/* [0,5, 1] is three values to YAML, but was typed with a decimal comma. Counts have no decimals, so for them only a
 * list that is also out of order, like [100, 1,500], is in doubt. */
static bool commas_are_clear(const struct node *list, const struct param *param, struct error *error) {
    bool spaced = false, ascending = true;
    const struct node *tight = nullptr;
    for (size_t i = 1; i < list->count; i++) {
        const struct node *before = list->items[i - 1], *item = list->items[i];
        const bool touching = item->start == before->end + 1;
        spaced |= !touching;
        if (touching && !tight && !strpbrk(before->text, ".eE") && !strchr(item->text, '.'))
            tight = before;
        ascending &= strtod(before->text, nullptr) < strtod(item->text, nullptr);
    }
    return !spaced || !tight || (ascending && param_is_whole(param)) ||
           fail(error, tight->place,
                "%s: the comma after %.80s has no space, unlike others; write decimals with a point, thousands "
                "without a separator, and a space between values",
                param->name, tight->text);
}

static bool read_groups(const struct node *list, struct setting *setting, struct error *error) {
    const char *name = setting->param->name;
    if (list->kind != NODE_LIST || list->count == 0 || list->weight > AXIS_VALUES_MAX)
        return fail(error, list->place, "%s takes a list of up to %d labels, as in [3, 5] or [[0, 2], [1, 3]]", name,
                    AXIS_VALUES_MAX);
    setting->values = allocate(list->weight, sizeof *setting->values);
    for (size_t group = 0; group < list->count; group++) {
        const struct node *item = list->items[group];
        const bool nested = item->kind == NODE_LIST;
        if (nested && item->count == 0)
            return fail(error, item->place, "%s has an empty list", name);
        for (size_t i = 0; i < (nested ? item->count : 1); i++) {
            struct value *value = &setting->values[setting->count++];
            if (!read_value(nested ? item->items[i] : item, setting->param, FORM_NUMBER, value, error))
                return false;
            value->number = (double)group;
        }
    }
    return true;
}

bool read_setting(const struct node *map, const char *what, const struct param *param, enum form form,
                  struct setting *setting, struct error *error) {
    *setting = (struct setting){.param = param, .place = map->place};
    const struct node fallback = {.kind = NODE_SCALAR, .place = map->place, .text = (char *)param->fallback};
    const struct node *node =
        param->required ? read_required(map, param->name, what, error) : node_get(map, param->name);
    if (!node && !param->fallback)
        return !param->required;
    node = node ? node : &fallback;
    setting->place = node->place;
    if (param->type == PARAM_GROUPS)
        return read_groups(node, setting, error);
    const bool axis = param_is_numeric(param) && form != FORM_NUMBER;
    const bool several = axis || param->type == PARAM_NAMES || param->type == PARAM_PATHS;
    setting->listed = node->kind == NODE_MAP ? axis : node->kind == NODE_LIST && several;
    if (!setting->listed)
        return read_items(&node, 1, form, setting, error);
    if (node->kind == NODE_MAP)
        return read_range(node, setting, error) && sort_values(setting, error);
    return (!axis || commas_are_clear(node, param, error)) &&
           read_items((const struct node *const *)node->items, node->count, form, setting, error) &&
           (param->type == PARAM_PATHS || sort_values(setting, error));
}

bool read_number(const struct node *map, const char *what, const struct param *param, double *number,
                 struct error *error) {
    struct setting setting;
    const bool ok = read_setting(map, what, param, FORM_NUMBER, &setting, error);
    *number = ok && setting.count ? setting.values[0].number : NAN;
    setting_clear(&setting);
    return ok;
}
