#!/bin/bash
# A sweep on all the cores of one node.
# Usage: slurm/submit --time T slurm/node.sbatch JOB.yaml [options of `tempered run`]
#
#SBATCH --job-name=tempered
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm runs a copy of this file, but knows where it came from.
script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
# shellcheck source=common.sh
source "$(dirname "${script%%.sbatch*}")/common.sh" || exit
sweep "$@"
