#!/usr/bin/env bash
# Builds skillgauge from the Action's own checkout, once for each job, in a copy that leaves the workspace untouched.
# shellcheck source=.github/action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

home=$RUNNER_TEMP/skillgauge-$EDITION-$(cksum <<<"$GITHUB_ACTION_PATH" | cut -d ' ' -f 1)
if [[ ! -e $home/.built ]]; then
  rm -rf "$home"
  mkdir -p "$home"
  (cd "$GITHUB_ACTION_PATH" && tar -cf - --exclude=./node_modules --exclude=./.git .) | (cd "$home" && tar -xf -)
  cd "$home"
  if [[ $EDITION == lean ]]; then npm pkg delete devDependencies.node-llama-cpp peerDependencies.node-llama-cpp; fi
  # Versions come from package-lock.json. No package's install script runs, because the job may hold API keys.
  npm install --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  node scripts/build.mjs --no-types
  touch .built
fi
output cli "$home/dist/cli.js"
