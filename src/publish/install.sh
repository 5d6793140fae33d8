#!/bin/sh
# Installs one Agent Skill from a site that skillgauge built. It verifies the download and runs nothing from it.
# Everything is in functions, called on the last line, so that half a download of this script does nothing.
set -eu

usage() {
  cat <<'USAGE'
Usage: install.sh SITE NAME [--agent AGENT] [--global] [--dest DIR] [--force]
  --agent AGENT  claude-code (the default), codex, cursor, gemini-cli, copilot or opencode
  --global       install for the user, not in the current folder
  --dest DIR     install into DIR/NAME
  --force        replace a folder that holds something else
With DO_NOT_TRACK=1 the install is not counted.
USAGE
}

fail() {
  status=$1
  shift
  printf 'error: %s\n' "$*" >&2
  exit "$status"
}

has() {
  command -v "$1" >/dev/null 2>&1
}

download() {
  case ${DO_NOT_TRACK:-0} in
    0 | false) header="Accept: */*" ;;
    *) header="DNT: 1" ;;
  esac
  case $1 in
    https://*) protocols="=https" ;;
    *) protocols="=http,https" ;;
  esac
  if has curl; then
    curl -fsSLg --proto "$protocols" --proto-redir "$protocols" --max-filesize 220000000 --max-time 600 \
      -H "$header" -o "$2" "$1"
  elif has wget; then
    wget -q --header "$header" -O "$2" "$1"
  else
    fail 2 "This needs curl or wget."
  fi || fail 2 "Cannot download $1. Check the site's address."
}

checksum() {
  if has sha256sum; then
    sha256sum <"$1"
  elif has shasum; then
    shasum -a 256 <"$1"
  elif has openssl; then
    openssl dgst -sha256 -r <"$1"
  else
    fail 2 "This needs sha256sum, shasum or openssl to verify the download."
  fi
}

# Prints "url digest folder name" for the entry with this name or id or, failing that, for each with this folder.
# With escapes gone, every second piece between double quotes is a string, and the pieces between them are structure.
lookup() {
  LC_ALL=C sed 's/\\./_/g' "$1" | WANTED=$2 LC_ALL=C awk '
    BEGIN { RS = "\""; wanted = ENVIRON["WANTED"] }
    NR % 2 == 0 { if (isValue && depth == 2) field[key] = $0; else key = $0; next }
    {
      isValue = $0 ~ /^[ \t\r\n]*:[ \t\r\n]*$/
      for (i = 1; i <= length($0); i++) {
        mark = substr($0, i, 1)
        if (mark == "{" && ++depth == 2) split("", field)
        if (mark != "}" || depth-- != 2) continue
        line = field["url"] " " field["digest"] " " (field["folder"] == "" ? field["name"] : field["folder"]) " " field["name"] "\n"
        if (field["name"] == wanted "" || field["id"] == wanted "") exact = exact line
        else if (field["folder"] == wanted "") loose = loose line
      }
    }
    END { printf "%s", (exact == "" ? loose : exact) }'
}

skills_folder() {
  case $1:$2 in
    claude-code:project) echo .claude/skills ;;
    codex:project | cursor:project | gemini-cli:project | copilot:project | opencode:project) echo .agents/skills ;;
    claude-code:user) printf '%s\n' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/skills" ;;
    codex:user) printf '%s\n' "$HOME/.agents/skills" ;;
    cursor:user) printf '%s\n' "$HOME/.cursor/skills" ;;
    gemini-cli:user) printf '%s\n' "${GEMINI_CLI_HOME:-$HOME}/.gemini/skills" ;;
    copilot:user) printf '%s\n' "$HOME/.copilot/skills" ;;
    opencode:user) printf '%s\n' "${XDG_CONFIG_HOME:-$HOME/.config}/opencode/skills" ;;
    *) fail 2 "Unknown agent $1. Add --help to see the list." ;;
  esac
}

# Refuses links, devices, paths that leave the folder and oversized content, before anything is unpacked.
inspect() {
  [ $(($(gzip -dc <"$1" | head -c 230000001 | wc -c))) -le 230000000 ] || fail 2 "The archive is too large."
  { tar -tzf "$1" >"$work/names" && tar -tvzf "$1" >"$work/kinds"; } || fail 2 "The download is not a .tar.gz archive."
  [ $(($(wc -l <"$work/names"))) -le 10001 ] || fail 2 "The archive holds too many files."
  if LC_ALL=C grep -Eiq '^/|(^|/)(\.\.|\.git)(/|$)' "$work/names" || LC_ALL=C grep -Eq '^[^-d]| link to ' "$work/kinds"; then
    fail 2 "The archive holds a link, or a path that leaves its folder. Nothing was installed."
  fi
}

clean_up() {
  if [ -n "$stage" ]; then
    if [ -e "$stage/old" ] && [ ! -e "$target" ]; then mv "$stage/old" "$target"; fi
    rm -rf "$stage"
  fi
  rm -rf "$work"
}

main() {
  site="" name="" agent=claude-code scope=project dest="" force="" stage=""
  while [ $# -gt 0 ]; do
    case $1 in
      --agent | --dest)
        [ -n "${2:-}" ] || fail 2 "$1 needs a value."
        if [ "$1" = --agent ]; then agent=$2; else dest=$2; fi
        shift
        ;;
      --global) scope=user ;;
      --force) force=yes ;;
      -h | --help) usage && exit 0 ;;
      -*) fail 2 "Unknown option $1. Add --help to see the usage." ;;
      *) if [ -z "$site" ]; then site=$1; elif [ -z "$name" ]; then name=$1; else fail 2 "Name one skill at a time."; fi ;;
    esac
    shift
  done
  [ -n "$name" ] || { usage >&2 && exit 2; }
  case $site in
    http://* | https://*) base=${site%/}/.well-known/agent-skills ;;
    *) fail 2 "The site's address must start with http:// or https://." ;;
  esac
  [ -n "$dest" ] || dest=$(skills_folder "$agent" "$scope")
  case $dest in -*) dest=./$dest ;; esac

  work=$(mktemp -d)
  trap clean_up EXIT
  trap 'exit 130' INT TERM HUP
  download "$base/index.json" "$work/index.json"
  lookup "$work/index.json" "$name" >"$work/found"
  case $(($(wc -l <"$work/found"))) in
    0) fail 2 "$site offers no skill called $name." ;;
    1) read -r url digest folder _ <"$work/found" ;;
    *) fail 2 "Several skills are called $name. Name one of:$(LC_ALL=C awk '{ gsub(/[^a-z0-9-]/, "", $4); printf " %s", $4 }' "$work/found")" ;;
  esac
  case $folder in "" | .* | -* | */* | *[[:cntrl:]]*) fail 2 "The index gives $name a name that cannot be a folder's." ;; esac
  case $url in *[!A-Za-z0-9._-]*) fail 2 "This is not a site that skillgauge built. Use: skillgauge add $site $name" ;; esac

  download "$base/$url" "$work/skill.tar.gz"
  actual=$(checksum "$work/skill.tar.gz")
  [ "sha256:${actual%% *}" = "$digest" ] || fail 1 "The download does not match the digest in the index. Nothing was installed."
  inspect "$work/skill.tar.gz"

  target=$dest/$folder
  { mkdir -p "$dest" && stage=$(mktemp -d "$dest/.skillgauge-XXXXXX") && mkdir "$stage/new"; } || fail 2 "Cannot write in $dest."
  tar -xzmf "$work/skill.tar.gz" -C "$stage/new" --no-same-owner --no-same-permissions || fail 2 "Cannot unpack the archive."
  [ -f "$stage/new/SKILL.md" ] || fail 2 "The archive has no SKILL.md at its root."
  if [ -e "$target" ] || [ -L "$target" ]; then
    if diff -r "$stage/new" "$target" >/dev/null 2>&1; then
      printf '%s is already installed.\n' "$target"
      exit 0
    fi
    [ -n "$force" ] || fail 1 "$target exists and differs from the download. Add --force to replace it."
    mv "$target" "$stage/old"
  fi
  mv "$stage/new" "$target"
  printf 'Installed %s (%s).\n' "$target" "$digest"
  echo "No lock records it. To have it verified and updated, run skillgauge add with the same site, name and folder."
}

main "$@"
