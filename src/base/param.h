/* Parameter tables, which drive parsing, validation and help, and the values that a job gives them. */
#ifndef TEMPERED_BASE_PARAM_H
#define TEMPERED_BASE_PARAM_H

#include "base/error.h"
#include "base/formula.h"

static constexpr int PARAMS_MAX = 12;

enum param_type {
    PARAM_POSITIVE,
    PARAM_NONNEGATIVE,
    PARAM_COUNT,    /**< a whole number from 1 */
    PARAM_WHOLE,    /**< a whole number from 0 */
    PARAM_FUNCTION, /**< a formula over `scope` */
    PARAM_SEQUENCE, /**< such a formula, or the path of a file */
    PARAM_TEXT,
    PARAM_PATH,
    PARAM_NAMES,  /**< one name or a list of them */
    PARAM_PATHS,  /**< one path or a list of them, in the order given */
    PARAM_GROUPS, /**< a list of names or lists of names; each value's number is the place of its item, from 0 */
};

/** A table ends with a nullptr name. */
struct param {
    const char *name;
    enum param_type type;
    bool required;
    bool axis; /**< of a source: it may be a list or a range, and is every model's last axis */
    const char *help;
    const char *fallback;  /**< as a user would write it; nullptr if there is none */
    double most;           /**< 0 for no limit */
    const double *choices; /**< if given, the only valid values, ending with 0 */
    const struct scope *scope;
};

/** A constant has only `number`. A formula has `formula` and `text`, and a name or path has `text`. */
struct value {
    double number;
    char *text;
    struct formula *formula;
};

/** What a job says about one parameter. `count` is 0 if it is absent and has no default. */
struct setting {
    const struct param *param;
    struct place place;
    bool listed; /**< written as a list or a range, which makes it an axis of the results */
    size_t count;
    struct value *values;
};

/** The scopes of numeric model parameters, and of constants. */
extern const struct scope scope_n_d, scope_none;

static inline bool param_is_numeric(const struct param *param) { return param->type <= PARAM_WHOLE; }
static inline bool param_is_whole(const struct param *param) {
    return param->type == PARAM_COUNT || param->type == PARAM_WHOLE;
}
size_t param_count(const struct param *table);

/** What `number` would have to be, as in "must be ...", or nullptr if it is valid. The caller frees it. */
char *param_objection(const struct param *param, double number);

/** A formula's result as the parameter takes it: a count is rounded, and is at least 1. */
double param_round(const struct param *param, double number);

/** Item `index` of a numeric setting at this n and d. */
double setting_at(const struct setting *setting, size_t index, double n, double d);

/** The first item's text, or nullptr. */
const char *setting_text(const struct setting *setting);
bool setting_is_path(const struct setting *setting);
bool setting_has_formula(const struct setting *setting);
bool setting_uses(const struct setting *setting, const char *variable);

/** Finds the item that equals `value`: by number, or by text apart from a formula's spaces. */
bool setting_find(const struct setting *setting, const struct value *value, size_t *index);
void setting_clear(struct setting *setting);

/** Constants first and ascending, then the others by their text; for qsort. */
int value_compare(const void *a, const void *b);

#endif
