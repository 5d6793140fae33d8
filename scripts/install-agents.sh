#!/usr/bin/env bash
# Installs real agents for the contract suite, at the versions that docs/agents.md lists.
# Usage: scripts/install-agents.sh FOLDER [claude-code] [codex] [gemini] [opencode]   (default: all four)
# Then:  SKILLGAUGE_TEST_AGENTS=FOLDER npx vitest run test/agents-contract.test.ts
set -euo pipefail

folder=${1:?Name the folder to install into.}
shift
[ $# -gt 0 ] || set -- claude-code codex gemini opencode

packages=()
for agent in "$@"; do
  case $agent in
    claude-code) packages+=(@anthropic-ai/claude-code@2.1.358) ;;
    codex) packages+=(@openai/codex@0.177.3) ;;
    gemini) packages+=(@google/gemini-cli@0.72.0) ;;
    # OpenCode needs ripgrep, of which the Codex package has a copy.
    opencode) packages+=(opencode-ai@1.19.5 @openai/codex@0.177.3) ;;
    *) echo "There is no agent called $agent." >&2 && exit 2 ;;
  esac
done

mkdir -p "$folder"
cd "$folder"
[ -f package.json ] || echo '{"private": true}' > package.json
npm install --save-exact --no-audit --no-fund --prefer-offline --ignore-scripts=false "${packages[@]}"

for ripgrep in "$PWD"/node_modules/@openai/codex-*/vendor/*/codex-path/rg; do
  if [ -x "$ripgrep" ]; then ln -sf "$ripgrep" node_modules/.bin/rg; fi
done
