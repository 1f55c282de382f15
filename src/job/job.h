/* A checked job. */
#ifndef TEMPERED_JOB_JOB_H
#define TEMPERED_JOB_JOB_H

#include "theory/theory.h"

struct job {
    char *path; /**< names it in messages */
    struct study study;
    size_t model_count;
    struct model *models;
    struct estimates *estimates; /**< one for each model, where a results file stands in for data files; else nullptr */
};

/** The keys at the top of a job and under `grid`. The latter follow AXIS_D to AXIS_RIDGE. */
extern const struct param job_params[], grid_params[];

/** The values of data.task, by whether it classifies. */
extern const char *const task_names[];

/** Reads a job file and applies the "KEY=YAML" overrides. nullptr on bad input. */
struct job *job_load(const char *path, char *const *overrides, size_t override_count, struct error *error);

/** The same from text. `name` stands for it in messages. */
struct job *job_read(const char *text, size_t size, const char *name, char *const *overrides, size_t override_count,
                     struct error *error);

/** Reads what job_text wrote. */
struct job *job_parse(const char *text, const char *name, struct error *error);

/** Any of these completes a job. Two read its data files, alone or collectively, and the last does without them. */
bool job_open_data(struct job *job, struct error *error);
bool job_open_data_shared(struct job *job, MPI_Comm comm, struct error *error);
bool job_adopt_summary(struct job *job, const struct data_summary *summary, struct error *error);

/** Refuses what the data rules out, and formulas that give impossible values. */
bool job_check(const struct job *job, struct error *error);

void job_free(struct job *job);

/** The job as YAML, with its defaults, ranges and paths written out. The caller frees it. */
char *job_text(const struct job *job);

/** nullptr if there is none of that name. */
const struct model *job_model(const struct job *job, const char *name);

/** The theory of one of its models. The caller frees it. */
static inline struct theory *job_theory(const struct job *job, const struct model *model) {
    return theory_new(&job->study, model, job->estimates ? &job->estimates[model - job->models] : nullptr, 0);
}

/** Whether `job` asks for all that `old` did, so that old's results are results of `job`.
 *  If not, appends the first difference to `error`. */
bool job_extends(const struct job *job, const struct job *old, struct error *error);

/** The cell of `model` that is `cell` of `old`, which it extends. */
size_t job_map_cell(const struct model *old, const struct model *model, size_t cell);

#endif
