# shellcheck shell=bash
left=$(runs_left) || exit
merge_and_exit "$left"
