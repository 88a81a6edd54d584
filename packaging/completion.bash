# Completion for warpsim. Commands, options and cards come from warpsim itself, so they are never out of date.

_warpsim_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

_warpsim() {
  local warpsim=$1 word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    _warpsim_offer -W "--help --version $("$warpsim" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    _warpsim_offer -W "$("$warpsim" "$command" --help 2>/dev/null | sed -n 's/^  \(-h,\)\?\(--[a-z-]\+\).*/\2/p')"
  elif [[ $before == --gpu || $before == gpus ]]; then
    _warpsim_offer -W "$("$warpsim" gpus | sed -n '2,/^$/s/ .*//p')"
  elif [[ $before == --set ]]; then
    _warpsim_offer -S = -W "$("$warpsim" gpus g80 --keys | cut -d ' ' -f 1)"
    compopt -o nospace 2>/dev/null
  elif [[ $before == --engine ]]; then
    _warpsim_offer -W 'auto interpreter jit'
  fi
  return 0
}

complete -o default -o bashdefault -F _warpsim warpsim
