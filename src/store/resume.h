/* What an existing results file already holds of a job, and making the file ready for the rest. */
#ifndef TEMPERED_STORE_RESUME_H
#define TEMPERED_STORE_RESUME_H

#include "store/output.h"
#include "store/store.h"

struct resume {
    const struct job *job;
    const struct output *output;
    struct store *old; /**< NULL if there is no file yet */
    bool unchanged;    /**< the file was made for this very job by this release */
    uint8_t **done;    /**< for each model, a bit for each fit and trial */
};

/** Changes nothing. NULL if the file is not ours, contradicts the job, or could not be rewritten for lack of space. */
struct resume *resume_survey(const struct output *output, const struct job *job, struct error *error);
void resume_free(struct resume *resume);

/** Whether a trial of a fit needs no more work, at any noise level. */
bool resume_is_done(const struct resume *resume, const struct model *model, size_t fit, size_t trial);

/** Unless the file is unchanged, replaces it by one laid out for the job that keeps the old results. */
bool resume_prepare(const struct resume *resume, struct error *error);

#endif
