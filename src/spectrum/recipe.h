/* A spectrum as a user gives it: formulas in i = 1, 2, ..., a table, or one of each. */
#ifndef TEMPERED_SPECTRUM_RECIPE_H
#define TEMPERED_SPECTRUM_RECIPE_H

#include "base/formula.h"
#include "spectrum/spectrum.h"

/** A formula replaces its column of the table. Past the table's end, a column is 0. Everything is borrowed. */
struct recipe {
    const struct formula *eigenvalue, *coefficient;
    size_t rows;
    const struct mode *table;
};

/** What is wrong with a recipe. */
struct flaw {
    enum { FLAW_NONE, FLAW_VALUE, FLAW_DIVERGES, FLAW_IRREGULAR, FLAW_CANCELS } kind;
    bool in_coefficient;
    double i, value;
};

struct mode recipe_at(const struct recipe *recipe, double i);

/** Adds levels 1 to `last` to the spectrum, well enough for up to n samples. */
void recipe_head(const struct recipe *recipe, double last, double n, struct spectrum *spectrum);

/** Adds all levels after `last`, their infinite tail included. The flaw's kind is FLAW_NONE if that succeeds. */
struct flaw recipe_tail(const struct recipe *recipe, double last, double n, struct spectrum *spectrum);

struct decay recipe_decay(const struct recipe *recipe);

#endif
