# Completion for loopwright in bash. The program itself says what may come next.
# shellcheck shell=bash

_loopwright() {
    # shellcheck disable=SC2034  # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s -n : || return
    local program=${words[0]} word
    __expand_tilde_by_ref program
    while IFS=$'\t' read -r word _; do
        case $word in
        :files) _filedir ;;
        :folders) _filedir -d ;;
        :sources) _filedir c ;;
        "$cur"*) COMPREPLY+=("$word") ;;
        esac
    done < <("$program" --complete "${words[@]:1:cword}" 2>/dev/null)
} && complete -F _loopwright loopwright
