#!/usr/bin/env bash
# Decides what the Action's other steps need: Node, the embedded model's runtime, and the trial store's cache.
# shellcheck source=.github/action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

case $INPUT_COMMAND in
  check | site) measures=false ;;
  gate | bench) measures=true ;;
  *) refuse "The command input must be check, gate, bench or site." ;;
esac
[[ -d $INPUT_PATH ]] || refuse "The path input is not a folder. Run actions/checkout first."

recent='const [major, minor] = process.versions.node.split("."); process.exit(major * 1000 + +minor < 20019 ? 1 : 0)'
if node -e "$recent" 2>/dev/null; then output needs-node false; else output needs-node true; fi

# The embedded model's runtime is most of the download, so it is left out when the inputs name other models.
if $measures && [[ -z $INPUT_MODEL || "$INPUT_MODEL $INPUT_JUDGE $INPUT_ARGS" == *local:* ]]; then
  output edition full
else
  output edition lean
fi
$measures || exit 0

# The library's root, found as skillgauge finds it, unless --out names another folder.
start=$(cd -- "$INPUT_PATH" && pwd -P)
out=$start
until [[ -e $out/skillgauge.yaml || -e $out/tiers.yaml || -e $out/.git ]]; do
  if [[ $out == / ]]; then out=$start && break; fi
  out=$(dirname "$out")
done
read_args
previous=""
for argument in ${extra[@]+"${extra[@]}"}; do
  if [[ $previous == --out ]]; then out=$argument; elif [[ $argument == --out=* ]]; then out=${argument#--out=}; fi
  previous=$argument
done

# Stored replies are taken as the model's, so a change that brought its own could pass any gate.
if [[ -n $(git -C "$out" ls-files -- .skillgauge 2>/dev/null) ]]; then
  refuse "The trial store .skillgauge is committed. Remove it: git rm -r --cached .skillgauge"
fi

if [[ $INPUT_CACHE == true ]]; then
  if [[ ${RUNNER_OS:-} == Windows ]]; then out=$(cygpath -m "$out"); fi
  output store "$out/.skillgauge/trials.db*"
  # A cache entry cannot be overwritten, so each run saves its own and restores the newest.
  output cache-key "skillgauge-trials-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$RANDOM$RANDOM"
fi
