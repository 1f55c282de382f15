/* The commands, and what they share. Only this folder prints. */
#ifndef TEMPERED_CLI_CLI_H
#define TEMPERED_CLI_CLI_H

#include <argp.h>

#include "store/store.h"

/** Each returns the exit status. argv[0] is "tempered COMMAND". */
int command_run(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_status(int argc, char **argv);
int command_report(int argc, char **argv);
int command_verdict(int argc, char **argv);
int command_theory(int argc, char **argv);
int command_plot(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_merge(int argc, char **argv);

/** Prints the message and returns STATUS_BAD_INPUT. */
int refuse(const struct error *error);

/** For an argp parser: takes the command's one file name. Returns ARGP_ERR_UNKNOWN for any other key. */
error_t parse_file(int key, char *argument, struct argp_state *state, const char **path);

/** An option's whole number from `least` to `most`; anything else is a usage error. */
size_t parse_count(const char *option, const char *argument, size_t least, size_t most, struct argp_state *state);

/** The job file and the options that `run`, `plan` and `theory` share. */
struct job_arguments {
    const char *path;
    char **overrides;
    size_t override_count, capacity;
    int group_size;
    double memory;  /**< of a node, or 0 */
    double seconds; /**< the time limit, or 0 */
    bool file_optional;
};

/** Takes over the "KEY=YAML" text. */
void job_arguments_add(struct job_arguments *arguments, char *override);
void job_arguments_clear(struct job_arguments *arguments);

/** Children for argp whose input is a struct job_arguments. The second adds the planner's options, and help on the job
 * file. */
extern const struct argp job_argp, sweep_argp;

/** Prints how the data was read, if there is anything to say. */
void print_notes(const struct job *job);

/** Says so if this process's BLAS is a slow one. */
void print_blas_warning(void);

/** Says so if damaged records were met in reading the file. */
void print_damage(const struct store *store);

/** The length of a job file's path without .yaml or .yml. */
int job_stem_length(const char *path);

#endif
