# shellcheck shell=bash
set -euo pipefail

output() {
  printf '%s=%s\n' "$1" "${2//[$'\r\n']/}" >>"$GITHUB_OUTPUT"
}

refuse() {
  printf '::error title=skillgauge::%s\n' "${1//[$'\r\n']/ }"
  exit 2
}

# The lines of the args input, trimmed, in the array `extra`.
read_args() {
  local line
  extra=()
  while IFS=$' \t\r' read -r line; do
    if [[ -n $line ]]; then extra+=("$line"); fi
  done <<<"$INPUT_ARGS"
}
