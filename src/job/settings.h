/* From YAML nodes to checked settings. */
#ifndef TEMPERED_JOB_SETTINGS_H
#define TEMPERED_JOB_SETTINGS_H

#include "base/param.h"
#include "job/document.h"

static constexpr int AXIS_VALUES_MAX = 100000;
static constexpr int NAMES_MAX = 32;

/** What a numeric setting may be. */
enum form {
    FORM_NUMBER,
    FORM_AXIS,         /**< also a list or a range */
    FORM_FORMULA_AXIS, /**< whose items may also be formulas in n and d */
};

struct names {
    size_t count;
    const char *items[NAMES_MAX];
};

void names_add(struct names *names, const char *name);
void names_add_params(struct names *names, const struct param *table);

/** Refuses a node that is not a map, or that has a key outside `valid`. `what` names the map in messages. */
bool read_keys(const struct node *map, const char *what, const struct names *valid, struct error *error);

/** The value of a key that must be there, or nullptr. */
const struct node *read_required(const struct node *map, const char *key, const char *what, struct error *error);

/** Finds the node's text among `valid`. */
bool read_choice(const struct node *node, const char *key, const struct names *valid, size_t *index,
                 struct error *error);

/** Reads the parameter from `map`, or takes its default. The values come out sorted.
 *  Clear the setting whether or not this succeeds. */
bool read_setting(const struct node *map, const char *what, const struct param *param, enum form form,
                  struct setting *setting, struct error *error);

/** The same for one plain number. */
bool read_number(const struct node *map, const char *what, const struct param *param, double *number,
                 struct error *error);

#endif
