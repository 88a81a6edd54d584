#compdef warpsim
# Completion for warpsim. Commands, options and cards come from warpsim itself, so they are never out of date.

local warpsim=$words[1]
if ((CURRENT == 2)); then
  compadd -- --help --version $($warpsim --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($warpsim $words[2] --help 2>/dev/null | sed -n 's/^  \(-h,\)\?\(--[a-z-]\+\).*/\2/p')
else
  case $words[CURRENT-1] in
    --gpu | gpus) compadd -- $($warpsim gpus | sed -n '2,/^$/s/ .*//p') || _files ;;
    --set) compadd -S = -- $($warpsim gpus g80 --keys | cut -d ' ' -f 1) ;;
    --engine) compadd auto interpreter jit ;;
    *) _files ;;
  esac
fi
