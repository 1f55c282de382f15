#!/bin/bash
# A sweep as a job array. Task i of N writes JOB.i-of-N.h5; submit it again to finish or extend them.
# Usage: slurm/submit --array 0-7 --cpus-per-task CORES --time T slurm/array.sbatch JOB.yaml [options of `tempered run`]
#        tempered merge JOB.*-of-8.h5 -o JOB.h5
#
#SBATCH --job-name=tempered
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm runs a copy of this file, but knows where it came from.
script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
# shellcheck source=common.sh
source "$(dirname "${script%%.sbatch*}")/common.sh" || exit
if [[ -z ${TEMPERED_SHARDS-} ]] && ((${SLURM_ARRAY_TASK_MAX:--2} + 1 != ${SLURM_ARRAY_TASK_COUNT:-0})); then
    echo "tempered: N shards take --array 0-(N-1); to run only some of them, export TEMPERED_SHARDS=N" >&2
    exit 2
fi
sweep --shard "${SLURM_ARRAY_TASK_ID:?submit it with --array}/${TEMPERED_SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "$@"
