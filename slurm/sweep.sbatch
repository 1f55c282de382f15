#!/bin/bash
# Usage: sbatch --nodes N --ntasks-per-node CORES --time T slurm/sweep.sbatch JOB.yaml [options of `tempered run`]
#
# `tempered plan JOB.yaml --nodes N --ranks-per-node CORES --memory 200G` estimates the time and checks the memory.
# If the allocation ends first, submit the same line again: the run resumes.
# Set TEMPERED if the program is not on the PATH.
#
#SBATCH --job-name=tempered
#SBATCH --exclusive
#SBATCH --open-mode=append
set -euo pipefail

export OPENBLAS_NUM_THREADS=1
exec srun --mpi=pmix --kill-on-bad-exit "${TEMPERED:-tempered}" run "$@"
