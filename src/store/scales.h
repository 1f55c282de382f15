/* The dimension scales that give a model's datasets their named axes. */
#ifndef TEMPERED_STORE_SCALES_H
#define TEMPERED_STORE_SCALES_H

#include "job/job.h"
#include "store/array.h"

/** (d, n, noise, ridge, further axes, trial). The trials of a cell are neighbours on disk, unless a trial has many
 * noise levels and ridges: those are written together, so then they make a chunk. */
struct shape shape_of_records(const struct job *job, const struct model *model);

/** (d, n, ridge, further axes, trial, test_point) */
struct shape shape_of_points(const struct job *job, const struct model *model, bool by_class);

/** Writes a scale for every axis of those shapes, and the values that formulas take. */
bool scales_write(hid_t group, const struct job *job, const struct model *model);

#endif
