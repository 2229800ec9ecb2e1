#!/usr/bin/env bash
# Puts the optional tools into the image: extras.sh STAGE NAME...
# A tool whose maker's server fails is left out with a warning, since BellTeam runs without any of them.
set -euo pipefail

fetch() { curl --fail --silent --show-error --location "$1"; }

build_mcp-lazy() { # The npm package of that name is another program.
  git clone --quiet https://github.com/kitepon/mcp-lazy /tmp/mcp-lazy
  git -C /tmp/mcp-lazy checkout --quiet "$MCP_LAZY_COMMIT"
  # It needs Go 1.27, and the Go image sets GOTOOLCHAIN=local, which forbids fetching that.
  GOTOOLCHAIN=auto go build -C /tmp/mcp-lazy -o /out/mcp-lazy .
}

install_aiterm() { npm install --global "aiterm-mcp@$AITERM_VERSION"; }

install_throughline() { npm install --global "throughline@$THROUGHLINE_VERSION"; }

install_grok() {
  fetch https://x.ai/cli/install.sh | HOME=/tmp/grok bash
  install /tmp/grok/.grok/bin/grok /usr/local/bin/
}

install_cursor() { # It installs into HOME, which a volume would hide.
  mkdir -p /opt/cursor
  fetch https://cursor.com/install | HOME=/opt/cursor bash
  ln -s "$(realpath -e /opt/cursor/.local/bin/cursor-agent)" /usr/local/bin/cursor-agent
}

install_rtk() { # The script reads RTK_VERSION too.
  fetch "https://raw.githubusercontent.com/rtk-ai/rtk/$RTK_VERSION/install.sh" | RTK_INSTALL_DIR=/usr/local/bin sh
}

stage=$1
shift
for name in "$@"; do
  if ! declare -F "build_$name" >/dev/null && ! declare -F "install_$name" >/dev/null; then
    echo "EXTRAS names $name, which deploy/extras.sh does not know." >&2
    exit 1
  fi
  declare -F "${stage}_$name" >/dev/null || continue
  # In the background, because within `if` or before `||` the function would run on past a failure.
  "${stage}_$name" &
  wait $! || echo "WARNING: the image will be without $name." >&2
done
