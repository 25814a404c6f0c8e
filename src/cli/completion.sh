# shellcheck shell=bash
# Completion of mbot for bash. Every name comes from the program's own help and `mbot models`.
# The helpers share the variables of _mbot.

_mbot_ask() { "$program" "$@" 2>/dev/null </dev/null; }

# Offers those lines of the input that begin with $typed, each after $1.
_mbot_offer() {
    local name
    while IFS= read -r name; do
        [[ $name != "$typed"* ]] || COMPREPLY+=("${1-}$name")
    done
}

_mbot_files() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
}

# Undoes the quoting of a path, without running anything in it.
_mbot_plain() {
    local word=${1//[\"\'\\]/}
    printf '%s\n' "${word/#\~\//$HOME/}"
}

# Fills `words` as far as the cursor. Bash splits at = and :, which mbot does not.
_mbot_split() {
    local line=${COMP_LINE:0:COMP_POINT} word
    local double='"[^"]*("|$)' single="'[^']*('|$)" bare="[^[:space:]\\\"']"
    local pattern="^[[:space:]]*((\\\\.|$double|$single|$bare)+)"
    while [[ $line =~ $pattern ]]; do
        word=${BASH_REMATCH[1]} line=${line:${#BASH_REMATCH[0]}}
        words+=("$word")
    done
    [[ -z $line ]] || words+=('')
}

# A line for each option of the command: its name, and what it takes.
_mbot_options() {
    awk -F '  +' '/^  -/ {
        count = split($2, forms, ", ")
        for (i = 1; i <= count; i++) { split(forms[i], part, " "); print part[1], part[2] }
    }' <<<"$help"
}

_mbot_models() { _mbot_ask models | awk '!NF { exit } { print $1 }'; }

# The model of --model, else of the experiment or the results, else the one that the help names,
# else the default, which is first.
_mbot_chosen_model() {
    local i word model='' named='mbot models ([a-z]+)'
    [[ ! $help =~ $named ]] || model=${BASH_REMATCH[1]}
    for ((i = 2; i < ${#words[@]} - 1; i++)); do
        word=$(_mbot_plain "${words[i]}")
        case ${words[i - 1]}:$word in
        --model:* | *:--model=*)
            printf '%s\n' "${word#--model=}"
            return
            ;;
        -o:* | --output:* | --trace:*) ;;
        *.yaml | *.yml)
            [[ -f $word ]] || continue
            model=$(sed -nE 's/[[:space:]]*([[:space:]]#.*)?$//; s/^model: *//p' <"$word")
            model=$(_mbot_plain "$model")
            [[ $model != [!/]*/* || $word != */* ]] || model=${word%/*}/$model
            ;;
        *.h5) model=$(_mbot_ask status "$word" --json | sed -nE 's/.*"model":"([^"]*)".*/\1/p') ;;
        esac
    done
    if [[ -n $model ]]; then printf '%s\n' "$model"; else _mbot_models | head -n 1; fi
}

_mbot_parameters() {
    _mbot_ask models "$(_mbot_chosen_model)" | awk '!NF { rows = 0 } rows; /^PARAMETER/ { rows = 1 }'
}

# Completes the last of a list of values, given the text that says what they may be: a|b or {a,b}.
_mbot_value() {
    local choices='(^| )([[:alnum:]_.-]+(\|[[:alnum:]_.-]+)+)( |$)|^()\{(.+)\}$' before=''
    if [[ $1 =~ $choices ]]; then
        choices=${BASH_REMATCH[2]}${BASH_REMATCH[6]}
        [[ $typed != *,* ]] || before=${typed%,*}, typed=${typed##*,}
        _mbot_offer "$before" <<<"${choices//[|,]/$'\n'}"
    else
        _mbot_files
    fi
}

_mbot_argument() {
    local option=${words[-2]} takes
    [[ $typed != -*=* ]] || option=${typed%%=*} typed=${typed#*=}
    takes=$(_mbot_options | awk -v name="$option" '$1 == name { print $2 }')
    if [[ -n $takes ]]; then
        [[ $option != --model || $takes != NAME ]] || _mbot_offer < <(_mbot_models)
        _mbot_value "$takes"
    elif [[ $typed == -* ]]; then
        _mbot_offer < <({ _mbot_options && echo --help; } | awk '!seen[$1]++ { print $1 }')
    elif [[ ${help,,} != *name=value* || $typed =~ ^[^=]*/ ]]; then
        [[ ${words[1]} != models ]] || _mbot_offer < <(_mbot_models)
        _mbot_files
    elif [[ $typed == *=* ]]; then
        # From the column RANGE on. Numbers have nothing to offer.
        takes=$(_mbot_parameters | awk -v name="${typed%%=*}" '$1 == name { print substr($0, 42) }')
        typed=${typed#*=}
        [[ $takes != *' a '@(file|shared)* && $takes != *[![:space:]]\|* ]] ||
            _mbot_value "${takes%%  *}"
    else
        _mbot_files
        _mbot_offer < <(_mbot_parameters | awk '{ print $1 "=" }')
        [[ ${#COMPREPLY[@]} != 1 || ${COMPREPLY[0]} != *= ]] ||
            compopt -o nospace +o filenames 2>/dev/null
    fi
}

_mbot() {
    local words=() program typed help
    COMPREPLY=()
    _mbot_split
    ((${#words[@]} > 1)) || return 0
    program=$(_mbot_plain "${words[0]}") typed=$(_mbot_plain "${words[-1]}")
    if [[ ${#words[@]} == 2 || ${#words[@]}:${words[1]} == 3:help ]]; then
        _mbot_offer < <(_mbot_ask --help | awk '/^  [a-z]/ { print $1 }')
        [[ $typed != -* ]] || _mbot_offer < <(printf '%s\n' --help --version)
    elif [[ ${#words[@]}:${words[1]} == 3:analyze ]]; then
        _mbot_offer < <(_mbot_ask analyze --help | awk '/^    [a-z]/ { print $1 }')
    elif [[ " ${words[*]:0:${#words[@]}-1} " != *' -- '* ]]; then
        if [[ ${words[1]} == analyze ]]; then
            help=$(_mbot_ask analyze "${words[2]}" --help)
        else
            help=$(_mbot_ask "${words[1]}" --help)
        fi
        _mbot_argument
    fi
    return 0
}

complete -F _mbot mbot
