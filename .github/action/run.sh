#!/usr/bin/env bash
# Runs one of the Action's commands, and writes the job's summary and the step's outputs.
# shellcheck source=.github/action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

reports=$(mktemp -d "$RUNNER_TEMP/skillgauge-report-XXXXXX")
markdown=$reports/report.md
junit=$reports/junit.xml
site=$reports/site
flags=()
read_args

flag() {
  if [[ -n $2 ]]; then flags+=("$1=$2"); fi
}

annotating() {
  node "$SKILLGAUGE_CLI" "$@" -- "$INPUT_PATH"
}

# What skillgauge prints quotes authors and models, whose text must not be read as a workflow command.
quoting() {
  local token code=0
  token=$(node -p 'crypto.randomUUID()')
  echo "::stop-commands::$token"
  annotating "$@" 2>&1 || code=$?
  echo "::$token::"
  return "$code"
}

check() {
  local code=0
  annotating check --format=github ${extra[@]+"${extra[@]}"} || code=$?
  {
    if ((code == 0)); then echo "## skillgauge: check passed"; else echo "## skillgauge: check failed"; fi
    echo
    # An indented block has no closing fence for a skill's text to imitate.
    { annotating check ${extra[@]+"${extra[@]}"} 2>&1 || true; } | sed 's/^/    /'
  } >"$markdown"
  return "$code"
}

bench() {
  flag --base-url "$INPUT_BASE_URL"
  flag --max-cost "$INPUT_MAX_COST"
  flag --max-calls "$INPUT_MAX_CALLS"
  flag --margin "$INPUT_MARGIN"
  quoting bench --markdown="$markdown" --junit="$junit" ${flags[@]+"${flags[@]}"} ${extra[@]+"${extra[@]}"}
}

gate() {
  local base
  [[ -n $INPUT_BASE ]] || refuse "This event has no pull request: give the base input a ref, such as origin/main."
  # From the fork point, so that what others have merged since is not held against this change.
  base=$(git -C "$INPUT_PATH" merge-base -- "$INPUT_BASE" HEAD 2>/dev/null) ||
    refuse "The base is not in this clone's history. Give actions/checkout fetch-depth: 0."
  flags+=(--gate "--changed=$base" "--against=${INPUT_AGAINST:-git:$base}")
  flag --fail-on "$INPUT_FAIL_ON"
  bench
}

site() {
  flag --installs "$INPUT_INSTALLS"
  local shared=(${flags[@]+"${flags[@]}"} ${extra[@]+"${extra[@]}"})
  quoting site --dest="$site" ${INPUT_SITE_URL:+"--url=$INPUT_SITE_URL"} ${shared[@]+"${shared[@]}"} || return
  output site "$site"
  # An empty library has a site but no table.
  annotating catalog --markdown="$markdown" ${shared[@]+"${shared[@]}"} >/dev/null 2>&1 || true
}

flag --model "$INPUT_MODEL"
flag --judge "$INPUT_JUDGE"
code=0
case $INPUT_COMMAND in
  check) check || code=$? ;;
  gate) gate || code=$? ;;
  bench) bench || code=$? ;;
  site) site || code=$? ;;
esac

output exit-code "$code"
if [[ -e $junit ]]; then output junit "$junit"; fi
if [[ -e $markdown ]]; then
  output markdown "$markdown"
  # GitHub drops a step's whole summary if it is over 1 MiB.
  head -c 1000000 "$markdown" >>"$GITHUB_STEP_SUMMARY"
fi

if ((code == 3)); then
  message="The measurement is incomplete: an outage, an unfit judge or a cap stopped it. That is no verdict on the skills."
  if [[ $INPUT_FAIL_ON_INCOMPLETE == false ]]; then
    echo "::warning title=skillgauge::$message"
    exit 0
  fi
  echo "::error title=skillgauge::$message"
fi
exit "$code"
