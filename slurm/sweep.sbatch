#!/bin/bash
# A sweep on many nodes. `tempered plan JOB.yaml --sbatch` chooses their number and the time for you.
# Usage: slurm/submit --nodes N --ntasks-per-node CORES --time T slurm/sweep.sbatch JOB.yaml [options of `tempered run`]
#
#SBATCH --job-name=tempered
#SBATCH --exclusive
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm runs a copy of this file, but knows where it came from.
script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
# shellcheck source=common.sh
source "$(dirname "${script%%.sbatch*}")/common.sh" || exit
sweep "$@"
