#include "base/param.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const struct scope scope_n_d = {.names = {"n", "d"}}, scope_none = {.names = {nullptr}};

size_t param_count(const struct param *table) {
    size_t count = 0;
    while (table[count].name)
        count++;
    return count;
}

static char *choice_objection(const double *choices, double number) {
    struct error list = {"one of"};
    for (const double *choice = choices; *choice != 0; choice++) {
        if (*choice == number)
            return nullptr;
        error_append(&list, "%s %g", choice == choices ? "" : ",", *choice);
    }
    return text_copy(list.message);
}

char *param_objection(const struct param *param, double number) {
    if (!isfinite(number))
        return text_copy("a finite number");
    if (param->choices)
        return choice_objection(param->choices, number);
    if (param->type == PARAM_POSITIVE && number <= 0)
        return text_copy("above 0");
    if (param->type == PARAM_COUNT && number < 1)
        return text_copy("1 or more");
    if (number < 0)
        return text_copy("0 or more");
    if (param_is_whole(param) && number != floor(number))
        return text_copy("a whole number");
    if (param->most > 0 && number > param->most)
        return text_format("at most %s", text_number(param->most).text);
    return nullptr;
}

double param_round(const struct param *param, double number) {
    if (!param_is_whole(param) || !isfinite(number))
        return number;
    return fmax(round(number), param->type == PARAM_COUNT);
}

double setting_at(const struct setting *setting, size_t index, double n, double d) {
    const struct value *value = &setting->values[index];
    if (!value->formula)
        return value->number;
    return param_round(setting->param, formula_evaluate(value->formula, (const double[]){n, d}, nullptr));
}

const char *setting_text(const struct setting *setting) { return setting->count ? setting->values[0].text : nullptr; }

bool setting_is_path(const struct setting *setting) {
    return setting->count && (setting->param->type == PARAM_PATH || setting->param->type == PARAM_PATHS ||
                              (setting->param->type == PARAM_SEQUENCE && !setting->values->formula));
}

/* Formulas sort last. */
bool setting_has_formula(const struct setting *setting) {
    return setting->count && setting->values[setting->count - 1].formula;
}

bool setting_uses(const struct setting *setting, const char *variable) {
    for (size_t end = setting->count; end > 0 && setting->values[end - 1].formula; end--)
        if (formula_uses(setting->values[end - 1].formula, variable))
            return true;
    return false;
}

static int compare_without_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t\n");
        b += strspn(b, " \t\n");
        if (*a != *b || *a == '\0')
            return COMPARE((unsigned char)*a, (unsigned char)*b);
    }
}

int value_compare(const void *a, const void *b) {
    const struct value *first = a, *second = b;
    if (first->text && second->text)
        return first->formula ? compare_without_spaces(first->text, second->text) : strcmp(first->text, second->text);
    if (first->text || second->text)
        return first->text ? 1 : -1;
    return COMPARE(first->number, second->number);
}

bool setting_find(const struct setting *setting, const struct value *value, size_t *index) {
    const struct value *found = bsearch(value, setting->values, setting->count, sizeof *value, value_compare);
    if (found)
        *index = (size_t)(found - setting->values);
    return found != nullptr;
}

void setting_clear(struct setting *setting) {
    for (size_t i = 0; i < setting->count; i++) {
        free(setting->values[i].text);
        formula_free(setting->values[i].formula);
    }
    free(setting->values);
    setting->values = nullptr;
    setting->count = 0;
}
