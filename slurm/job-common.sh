# shellcheck shell=bash disable=SC2034,SC2154  # other parts share these variables
say() { printf '%s job: %s\n' "$(date '+%F %T')" "$*" >&2; }

# Slurm's warning reaches only this shell, which passes it on. SIGTERM means that the job was
# cancelled or pre-empted, and Slurm itself decides what comes next.
child='' warned='' terminated=''
pass_on() { [[ -z $child ]] || kill -s USR1 "$child" 2>/dev/null; }
trap 'warned=yes; pass_on' USR1
trap 'terminated=yes; pass_on' TERM

# Runs a command in the background, since bash takes no signal during one in the foreground.
supervise() {
    "$@" &
    child=$!
    while kill -0 "$child" 2>/dev/null; do wait "$child"; done
    wait "$child"
    local status=$?
    child=''
    return "$status"
}

# Launchers garble exit statuses, so the results are asked how far the sweep has got.
runs_left() { "$mbot" plan "${sweep[@]}" --count; }

# Ends the job with `mbot status` in the log: successfully only if every run has a result.
conclude() {
    "$mbot" status "$output" || exit
    (($1 == 0)) && [[ $("$mbot" status "$output" --json) == *'"failed":0,'* ]]
    exit
}
