#!/bin/sh
# Runs a command with a recent Node, rg, fd, tmux, the npm dependencies and a fresh build.
# Programs that PATH lacks come from conda-forge into .tools/. Set-up writes to standard error only.
set -eu
cd "$(dirname "$0")/.."
PATH="$PWD/node_modules/.bin:$PWD/.tools/bin:$PATH"
export PATH

has() { command -v "$1" >/dev/null 2>&1; }

set_up_programs() {
  set --
  node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || (a === 22 && b >= 19) ? 0 : 1)' \
    2>/dev/null || set -- "$@" 'nodejs>=22.19,<25'
  has rg || set -- "$@" ripgrep
  has fd || has fdfind || set -- "$@" fd-find
  has tmux || set -- "$@" tmux
  [ $# -gt 0 ] || return 0
  if ! has micromamba; then
    echo "Missing: $*"
    echo "Install these with your package manager, or install micromamba to have them put in .tools/. Then run this again."
    exit 1
  fi
  echo "Installing into .tools/: $*"
  if [ -d .tools/conda-meta ]; then action=install; else action=create; fi
  micromamba "$action" --yes --quiet --prefix "$PWD/.tools" --override-channels --channel conda-forge "$@"
  hash -r
}

set_up_programs >&2
[ -x node_modules/.bin/vitest ] || npm ci --include=dev --ignore-scripts --no-audit --no-fund >&2
node scripts/build.mjs >&2
exec "$@"
