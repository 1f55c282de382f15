/* Users' formulas, through muparser. */
#ifndef TEMPERED_BASE_FORMULA_H
#define TEMPERED_BASE_FORMULA_H

#include "base/error.h"

/** The variables that a formula may use. */
struct scope {
    const char *names[5]; /**< ends with nullptr */
    bool coordinates;     /**< also x1, x2, ... */
};

struct formula;

/** `key` names the setting in messages. Returns nullptr if the text is not one expression over `scope`. */
struct formula *formula_new(const char *text, const struct scope *scope, const char *key, struct place place,
                            struct error *error);
void formula_free(struct formula *formula);

/** The value of text such as 1e3 or 3/2; NaN if it is no constant expression. */
double formula_constant(const char *text);

/** `named` follows scope->names, and x[0] is x1. One thread at a time. */
double formula_evaluate(const struct formula *formula, const double *named, const double *x);

const char *formula_text(const struct formula *formula);
bool formula_is_constant(const struct formula *formula);

/** Whether it compares or chooses, and so may change its form somewhere. */
bool formula_has_steps(const struct formula *formula);
bool formula_uses(const struct formula *formula, const char *name);

/** The largest k for which xk is used, or 0. */
size_t formula_last_coordinate(const struct formula *formula);

/** How many coordinates are used. Lists the indices into x of up to `most` of them. */
size_t formula_coordinates(const struct formula *formula, size_t *indices, size_t most);

#endif
