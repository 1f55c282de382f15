#include "base/formula.h"

#include <math.h>
#include <muParserDLL.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct variable {
    char *name;
    bool is_coordinate;
    size_t index;
    double value; /* muparser reads it from here */
};

struct formula {
    muParserHandle_t parser;
    size_t count;
    struct variable *variables;
};

/* The product of two unit vectors can round to just past 1. */
static double within_unit(double x) { return fabs(x) > 1 && fabs(x) < 1 + 1e-12 ? copysign(1, x) : x; }
static double safe_acos(double x) { return acos(within_unit(x)); }
static double safe_asin(double x) { return asin(within_unit(x)); }

static muParserHandle_t parser_new(const char *text) {
    muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
    mupDefineConst(parser, "pi", M_PI);
    mupDefineConst(parser, "_pi", M_PI); /* muparser's own has 13 digits */
    mupDefineFun1(parser, "acos", safe_acos, true);
    mupDefineFun1(parser, "asin", safe_asin, true);
    mupDefineFun1(parser, "erf", erf, true);
    mupDefineFun1(parser, "floor", floor, true);
    mupDefineFun1(parser, "ceil", ceil, true);
    mupSetExpr(parser, text);
    return parser;
}

static bool resolve(struct variable *variable, const struct scope *scope) {
    const char *name = variable->name;
    for (variable->index = 0; scope->names[variable->index]; variable->index++)
        if (strcmp(name, scope->names[variable->index]) == 0)
            return true;
    if (!scope->coordinates || name[0] != 'x' || name[1] < '1' || name[1] > '9')
        return false;
    char *end = nullptr;
    variable->is_coordinate = true;
    variable->index = strtoull(name + 1, &end, 10) - 1;
    return *end == '\0';
}

static void explain_scope(const char *name, const struct scope *scope, struct error *error) {
    if (!scope->names[0]) {
        error_append(error, "a number is needed here");
        return;
    }
    error_append(error, "'%.60s' is unknown; use a number or a formula in %s", name,
                 scope->coordinates ? "x1, x2, ..., " : "");
    for (size_t i = 0; scope->names[i]; i++)
        error_append(error, "%s%s", i ? ", " : "", scope->names[i]);
}

/* On failure these append the cause to `error`. */
static bool parsed_cleanly(const struct formula *formula, struct error *error) {
    if (!mupError(formula->parser))
        return true;
    error_append(error, "%.200s", mupGetErrorMsg(formula->parser));
    return false;
}

static bool bind_variables(struct formula *formula, const struct scope *scope, struct error *error) {
    if (!parsed_cleanly(formula, error))
        return false;
    const int count = mupGetExprVarNum(formula->parser);
    if (!parsed_cleanly(formula, error))
        return false;
    formula->variables = allocate((size_t)count, sizeof *formula->variables);
    for (int i = 0; i < count; i++) {
        const char *name = "";
        double *unused = nullptr;
        mupGetExprVar(formula->parser, (unsigned)i, &name, &unused);
        struct variable *variable = &formula->variables[formula->count++];
        variable->name = text_copy(name);
        if (!resolve(variable, scope)) {
            explain_scope(name, scope, error);
            return false;
        }
    }
    for (size_t i = 0; i < formula->count; i++)
        mupDefineVar(formula->parser, formula->variables[i].name, &formula->variables[i].value);
    return true;
}

/* muparser takes "1,5" for two expressions and "x = 1" for an assignment, and returns the last value. */
static bool is_one_expression(const struct formula *formula, const char *text, struct error *error) {
    int results = 0;
    mupEvalMulti(formula->parser, &results);
    if (!parsed_cleanly(formula, error))
        return false;
    if (results != 1) {
        error_append(error, "write decimals with a point, thousands without a separator, and a list in [brackets]");
        return false;
    }
    for (const char *at = strchr(text, '='); at; at = strchr(at + 1, '='))
        if (at[1] != '=' && (at == text || !strchr("<>!=", at[-1]))) {
            error_append(error, "a formula cannot assign; compare with ==");
            return false;
        }
    return true;
}

struct formula *formula_new(const char *text, const struct scope *scope, const char *key, struct place place,
                            struct error *error) {
    struct formula *formula = allocate(1, sizeof *formula);
    formula->parser = parser_new(text);
    error_set(error, place, "%s: cannot read '%.200s': ", key, text);
    if (strstr(text, "**"))
        error_append(error, "write a power as x^2");
    else if (bind_variables(formula, scope, error) && is_one_expression(formula, text, error))
        return formula;
    formula_free(formula);
    return nullptr;
}

void formula_free(struct formula *formula) {
    if (!formula)
        return;
    mupRelease(formula->parser);
    for (size_t i = 0; i < formula->count; i++)
        free(formula->variables[i].name);
    free(formula->variables);
    free(formula);
}

double formula_evaluate(const struct formula *formula, const double *named, const double *x) {
    for (size_t i = 0; i < formula->count; i++) {
        struct variable *variable = &formula->variables[i];
        variable->value = (variable->is_coordinate ? x : named)[variable->index];
    }
    return mupEval(formula->parser);
}

double formula_constant(const char *text) {
    struct error ignored;
    struct formula *formula = formula_new(text, &(struct scope){.names = {nullptr}}, "", in_file(nullptr), &ignored);
    const double value = formula ? mupEval(formula->parser) : NAN;
    formula_free(formula);
    return value;
}

const char *formula_text(const struct formula *formula) { return mupGetExpr(formula->parser); }

bool formula_is_constant(const struct formula *formula) { return formula->count == 0; }

bool formula_has_steps(const struct formula *formula) {
    static const char *const signs[] = {"?", "<", ">", "=", "min", "max", "sign", "abs", "floor", "ceil", "rint"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(formula_text(formula), signs[i]))
            return true;
    return false;
}

bool formula_uses(const struct formula *formula, const char *name) {
    for (size_t i = 0; i < formula->count; i++)
        if (strcmp(formula->variables[i].name, name) == 0)
            return true;
    return false;
}

size_t formula_last_coordinate(const struct formula *formula) {
    size_t last = 0;
    for (size_t i = 0; i < formula->count; i++)
        if (formula->variables[i].is_coordinate)
            last = larger(last, formula->variables[i].index + 1);
    return last;
}

size_t formula_coordinates(const struct formula *formula, size_t *indices, size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < formula->count; i++)
        if (formula->variables[i].is_coordinate && count++ < most)
            indices[count - 1] = formula->variables[i].index;
    return count;
}
