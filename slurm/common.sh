# shellcheck shell=bash
# What the batch scripts share: `sweep JOB.yaml [options of tempered run]` runs a job for as long as the allocation
# lasts, and requeues it if work is left. Set TEMPERED if the program is not on the PATH.

# shellcheck source=site.sh
source "${TEMPERED_SITE:-$(dirname "${BASH_SOURCE[0]}")/site.sh}"

# A task of an array may have the array's own number, which would stand for all its tasks.
this_job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
this_job=${this_job:-$SLURM_JOB_ID}

# A busy controller may not answer at once.
insist() {
    local pause
    for pause in 2 5 10; do
        "$@" && return
        sleep "$pause"
    done
    "$@"
}

# Prints the seconds that the run may take from now, or nothing if there is no limit.
seconds_to_run() {
    local left seconds part
    left=$(insist squeue --noheader --jobs "$this_job" --format %L) || return
    [[ $left =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]] || return 0
    part=("${BASH_REMATCH[@]}")
    seconds=$((((10#0${part[2]} * 24 + 10#0${part[4]}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
    seconds=$((seconds - $(margin "$seconds")))
    echo $((seconds > 0 ? seconds : 1))
}

# Slurm's state of the job does not tell a cancelled one from a preempted one; its PreemptTime does.
is_wanted() {
    [[ $(insist scontrol show job "$this_job") =~ JobState=RUNNING|PreemptTime=[0-9] ]]
}

# A signal to this script ends `wait`, so it is passed on and the wait begun again.
run_once() {
    local limit child status
    local start=("${launcher[@]}")
    limit=$(seconds_to_run) || return 1
    # Alone on one node, the program starts a rank for each core by itself.
    ((SLURM_JOB_NUM_NODES > 1 || ${SLURM_NTASKS:-1} > 1)) || start=()
    OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 "${start[@]}" "${TEMPERED:-tempered}" run ${limit:+--time-limit "$limit"} "$@" &
    child=$!
    trap 'signalled=yes; kill -USR1 "$child" 2>/dev/null || true' USR1
    trap 'signalled=yes; kill -USR2 "$child" 2>/dev/null || true' TERM INT
    while kill -0 "$child" 2>/dev/null; do
        wait "$child" || true
    done
    wait "$child" && status=0 || status=$?
    return "$status"
}

# A run that was killed is tried again at once, but not for ever: the cause may be a lack of memory. If the time that
# is left is then too short for any progress, the job gets one more allocation; a file notes that it has had it.
sweep() {
    local status try signalled='' note=tempered-$this_job.killed
    for try in 1 2 3; do
        run_once "$@" && status=0 || status=$?
        [[ $status -gt 128 && -n $signalled ]] && status=75
        ((status > 128)) || break
        echo "tempered: the run was killed (status $status) in try $try of 3" >&2
    done
    if ((status == 1 && try > 1)) && [[ ! -e $note ]] && touch "$note"; then
        status=75
    else
        rm -f "$note"
    fi
    if ((status == 75)) && is_wanted; then
        echo "tempered: work is left, so job $this_job goes back into the queue" >&2
        insist scontrol requeue "$this_job"
    fi
    return "$status"
}
