# shellcheck shell=bash
# Sourced by `format` and `lint`: puts the linters on PATH, and lists the files under the script's arguments.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
scripts/setup lint
PATH=${XDG_CACHE_HOME:-$HOME/.cache}/warpsim/linters/bin:$PATH
paths=("$@")

# files REGEX: those that git tracks or could track.
files() {
  local file
  git ls-files --cached --others --exclude-standard -- "${paths[@]}" | { grep -E "$1" || true; } |
    while read -r file; do [[ ! -e $file ]] || echo "$file"; done
}
