/* The axes of a whole job: the grid's, and every parameter that some model lists or gives by a formula. */
#ifndef TEMPERED_ANALYSIS_AXES_H
#define TEMPERED_ANALYSIS_AXES_H

#include "job/job.h"

static constexpr int JOB_AXES_MAX = 32;

/** The first are AXIS_D to AXIS_RIDGE. */
struct axes {
    size_t count;
    const char *names[JOB_AXES_MAX];
};

struct axes axes_of(const struct job *job);

/** Whether the model has a value on the axis. Spectrum data has no d, and a local method no ridge. */
bool axes_find(const struct model *model, const char *name, size_t *axis);

#endif
