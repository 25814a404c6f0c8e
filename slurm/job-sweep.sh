# shellcheck shell=bash disable=SC2154  # mbot submit writes the settings above this part
if [[ -z $is_array && -n $SLURM_ARRAY_TASK_ID ]]; then
    say "this script has no shards; ask mbot submit for an array with --array in full"
    exit 2
fi

tasks=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}
cpus=${SLURM_CPUS_PER_TASK:-1} # srun does not inherit it
restarts=${SLURM_RESTART_COUNT:-0}
export OMP_NUM_THREADS=$cpus

if ((tasks == 1)); then
    launch=()
elif [[ $launcher == mpirun ]]; then
    launch=(mpirun -np "$tasks" --bind-to none -x OMP_NUM_THREADS "${launcher_options[@]}")
else
    launch=(srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$cpus" "${launcher_options[@]}")
fi

# A signal does not tell a warning from a cancellation, and the ranks may get it first.
exit_if_ended() {
    facts=$(scontrol --oneliner show job "$this_job")
    [[ $facts == *' JobState=RUNNING '* || (-z $facts && $warned != TERM) ]] || exit 75
}

# Returns only if the job may not go on.
requeue() {
    exit_if_ended
    if ((left >= left_before)) && [[ $facts != *' PreemptTime='[0-9]* ]]; then
        say "not requeuing, since no run finished${warned:+ in the time allowed}"
    elif ((restarts >= max_requeues)); then
        say "not requeuing, since max_requeues is $max_requeues"
    else
        say "requeuing"
        for pause in 2 10 30; do
            scontrol requeue "$this_job" && exit 75
            sleep "$pause"
        done
        say "Slurm refused to requeue"
    fi
}

left_before=$(runs_left "${retry[@]}") || exit
say "start $((restarts + 1)), $left_before runs left"
left=0
if ((left_before > 0)); then
    [[ -n $warned ]] ||
        supervise "${launch[@]}" "$mbot" run "${sweep[@]}" "${retry[@]}" --no-merge
    [[ $warned != TERM ]] || exit_if_ended
    [[ -n $warned ]] || retry=() # every error has had its second try
    left=$(runs_left "${retry[@]}") || exit
    say "$left runs left"
    ((left == 0)) || requeue
fi

# An array's merge is a job of its own, and a launch that never got going leaves nothing to merge.
[[ -z $is_array ]] || exit $((left > 0))
((left == 0 || left < left_before || restarts > 0)) || exit 1

# Runs have used up some of the time, so a merge that the rest is too short for gets a fresh start.
if ((left == 0 && left_before > 0)); then
    supervise timeout --preserve-status --signal=USR1 "$((${#warned} ? (warning + 1) / 2 : 0))" \
        "$mbot" merge "$output" >/dev/null || [[ -z $warned ]] || requeue
fi
merge_and_exit "$left"
