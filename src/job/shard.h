/* Dealing a job's tasks out to the shards of a job array. The deal depends on the job alone, and more trials, noise
 * levels or values on an axis that a task shares leave each old task with its shard. */
#ifndef TEMPERED_JOB_SHARD_H
#define TEMPERED_JOB_SHARD_H

#include "job/job.h"

static constexpr int SHARDS_MAX = 1000000;

/** A count of 0 stands for the whole job. */
struct shard {
    size_t index, count;
};

struct deal;

struct deal *deal_new(const struct job *job, size_t shards);
void deal_free(struct deal *deal);

/** The shard that computes a trial of a fit. */
size_t deal_shard(const struct deal *deal, const struct model *model, size_t fit, size_t trial);

#endif
