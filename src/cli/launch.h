/* Starting MPI, whether or not a launcher started us, and speaking once for all ranks. */
#ifndef TEMPERED_CLI_LAUNCH_H
#define TEMPERED_CLI_LAUNCH_H

#include "base/error.h"

/** Whether mpirun or srun started this process as an MPI rank. */
bool launch_is_rank(void);

/** Whether it is rank 0, or no rank. */
bool launch_is_first(void);

/** The path of this program. The caller frees it. */
char *launch_program(void);

/** Silences every rank but the first until launch_start, so that help and usage errors are printed once. */
void launch_hush(void);

/** Refuses several Slurm tasks that were started without MPI, as each would run the whole job. */
bool launch_check(struct error *error);

/** Runs this command on `ranks` local ranks, with what is left of the time limit, and returns its exit status. */
int launch_ranks(int ranks, const char *command, char *const *arguments);

/** Starts MPI, and returns this process's rank. */
int launch_start(void);

/** Collective. Whether all ranks are `ok`; if not, the lowest that is not prints its message. */
bool launch_agree(bool ok, const struct error *error);

/** Whether the user sees standard error on a terminal, directly or through mpirun. */
bool launch_has_terminal(void);

/** Whether the launcher that started this rank has gone. */
bool launch_is_orphan(void);

#endif
