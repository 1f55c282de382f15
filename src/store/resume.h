/* What an existing results file already holds of a job, and making the file ready for the rest. */
#ifndef TEMPERED_STORE_RESUME_H
#define TEMPERED_STORE_RESUME_H

#include "store/ledger.h"
#include "store/output.h"

/** What a run is to do. */
struct errand {
    const struct job *job;
    struct shard shard;
    const char *merged; /**< for a shard: a file whose results it need not compute, if there is one; or nullptr */
};

struct resume {
    struct errand errand;
    const struct output *output;
    struct store *old;   /**< nullptr if there is no file yet */
    bool unchanged;      /**< the file was made for this very errand by this release */
    struct ledger *done; /**< or not part of the errand */
};

/** Changes nothing. nullptr if the file is not ours, contradicts the job, or could not be rewritten for lack of space.
 */
struct resume *resume_survey(const struct output *output, struct errand errand, struct error *error);
void resume_free(struct resume *resume);

/** Unless the file is unchanged, replaces it by one laid out for the job that keeps the old results. */
bool resume_prepare(const struct resume *resume, struct error *error);

#endif
