/* The bias/variance decomposition of a model's cells, which are best taken in order. */
#ifndef TEMPERED_ANALYSIS_DECOMPOSE_H
#define TEMPERED_ANALYSIS_DECOMPOSE_H

#include "analysis/cells.h"

struct decomposer;

struct decomposer *decomposer_new(const struct store *store, const struct model *model);
void decomposer_free(struct decomposer *decomposer);

/** Call after reading records: on a running job's file they may be newer than the values that it has read ahead. */
void decomposer_refresh(struct decomposer *decomposer);

/** Sets the figures of a cell, unless it has failed or is empty. */
bool decompose_cell(struct decomposer *decomposer, struct cell *cell, struct error *error);

/** The same `excess`, from the records alone. */
double decompose_excess(const struct cell *cell, size_t job_trials);

#endif
