/* The batch script that `plan --sbatch` prints. */
#ifndef TEMPERED_CLI_SBATCH_H
#define TEMPERED_CLI_SBATCH_H

#include "cli/cli.h"
#include "sweep/plan.h"

/** Asks for the plan's machine. Prints nothing if it cannot read the site's settings. */
bool print_sbatch(const struct plan *plan, const struct job_arguments *arguments, struct error *error);

#endif
