/* Picking one cell of a job from the command line. */
#ifndef TEMPERED_CLI_CHOOSE_H
#define TEMPERED_CLI_CHOOSE_H

#include "job/job.h"

/** `name` may be nullptr if the job has one model. `file` is named in messages. */
const struct model *choose_model(const struct job *job, const char *name, const char *file, struct error *error);

/** Each of the `choices` is "AXIS=VALUE". An axis of one value may be left out. A value may be a formula's text,
 *  or a number as `report` prints it. */
bool choose_cell(const struct model *model, char *const *choices, size_t count, const char *file,
                 struct position *position, struct error *error);

#endif
