#!/bin/bash
# four-million.yaml on four nodes of 64 cores. Planned, not run: the request is that of
#   tempered plan four-million.yaml --sbatch --nodes 4 --ranks-per-node 64 --memory 240G
# Usage: slurm/submit jobs/four-million.sbatch [options of `tempered run`]
#
#SBATCH --job-name=tempered-four-million
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=64
#SBATCH --mem=245760M
#SBATCH --time=0-00:40:00
#SBATCH --requeue
#SBATCH --open-mode=append

script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
jobs=$(dirname "${script%%.sbatch*}")
# shellcheck source=common.sh
source "$jobs/../slurm/common.sh" || exit
sweep -o four-million.h5 "$@" "$jobs/four-million.yaml"
