# shellcheck shell=bash disable=SC2154  # mbot submit writes the settings above this part
supervise "$mbot" merge "$output" >/dev/null || exit
left=$(runs_left) || exit
((left == 0)) || say "$left runs are left; see the logs of the array, and submit again to go on"
conclude "$left"
