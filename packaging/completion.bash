#!/usr/bin/env bash
# Completes psgate's commands and options from its own --help, and anything else as a file.
_psgate() {
  local word=${COMP_WORDS[COMP_CWORD]} command=() choices
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  ((COMP_CWORD > 2)) && [[ ${COMP_WORDS[1]} == user ]] && command+=("${COMP_WORDS[2]}")
  if [[ $word == -* ]]; then
    choices=$("$1" "${command[@]}" --help 2>/dev/null | grep -oE '^  (-.,)?--[a-z0-9-]+' | sed 's/^  \(-.,\)\?//')
  else
    choices=$("$1" "${command[@]}" --help 2>/dev/null | sed -n '/^Subcommands:/,$s/^  \([a-z-]\+\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _psgate psgate
