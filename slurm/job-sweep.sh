# shellcheck shell=bash disable=SC2154  # mbot submit writes the settings above this part
tasks=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}
cpus=${SLURM_CPUS_PER_TASK:-1} # srun does not inherit it
export OMP_NUM_THREADS=$cpus

if ((tasks == 1)); then
    launch=()
elif [[ $launcher == mpirun ]]; then
    launch=(mpirun -np "$tasks" --bind-to none -x OMP_NUM_THREADS "${launcher_options[@]}")
else
    launch=(srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$cpus" "${launcher_options[@]}")
fi

restarts=${SLURM_RESTART_COUNT:-0}

# Returns only if the job may not go on.
requeue() {
    # A cancelled job's ranks can end before this shell hears of it.
    local state
    state=$(squeue --noheader --jobs="$SLURM_JOB_ID" --Format=JobID,State |
        awk -v id="$SLURM_JOB_ID" '$1 == id { print $2 }')
    [[ -z $terminated && ${state:-RUNNING} == RUNNING ]] || exit 75
    if ((left >= left_before)); then
        say "not requeuing, since no run finished; allow more time, or see the messages above"
    elif ((restarts >= max_requeues)); then
        say "not requeuing, since max_requeues is $max_requeues; submit again to go on"
    else
        say "requeuing"
        for pause in 2 10 30; do
            scontrol requeue "$this_job" && exit 75
            sleep "$pause"
        done
        say "Slurm refused to requeue; submit again to go on"
    fi
}

left_before=$(runs_left) || exit
say "start $((restarts + 1)), $left_before runs left"
if ((left_before > 0)) && [[ -z $warned$terminated ]]; then
    supervise "${launch[@]}" "$mbot" run "${sweep[@]}" --no-merge
fi
[[ -z $terminated ]] || exit 75
left=$(runs_left) || exit
say "$left runs left"
((left == 0)) || requeue

# An array's merge is a job of its own.
[[ -z $is_array ]] || exit $((left > 0))

# After the warning, the merge may take half of the time that remains.
supervise timeout --preserve-status --signal=USR1 "$((${#warned} ? (warning + 1) / 2 : 0))" \
    "$mbot" merge "$output" >/dev/null
merged=$?
((merged != 75 || left > 0)) || requeue
((merged == 0)) || say "the runs are stored but not merged; \`mbot merge\` finishes that"
conclude $((left + merged))
