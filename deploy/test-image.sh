#!/usr/bin/env bash
# Builds the image with podman and tests it. It pulls no image: the bases are made from Debian's
# packages and this machine's Go, Node and certificates. Needs root, podman, runc and debootstrap.
set -euo pipefail
cd "$(dirname "$0")/.."

store=${XDG_CACHE_HOME:-$HOME/.cache}/bellteam-image
mkdir -p "$store"
# A podman with a store of its own. It may not raise limits inside another container, so it is given none.
podman=$store/podman
cat >"$podman" <<EOF
#!/bin/sh
CONTAINERS_CONF='$store/containers.conf' exec $(command -v podman) --root '$store/images' --runroot /run/bellteam-image --runtime runc "\$@"
EOF
chmod +x "$podman"
printf '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n' >"$store/containers.conf"

import() {
  tar -C "$store/debian" --exclude='./var/cache/apt/archives/*.deb' --exclude="$2" -c . |
    "$podman" import --quiet "${@:3}" \
      --change 'ENV PATH=/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$1"
}

if ! "$podman" image exists localhost/bellteam-node; then
  if [[ ! -x $store/debian/usr/bin/apt-get || -e $store/debian/debootstrap ]]; then
    rm -rf "$store/debian"
    debootstrap --variant=minbase trixie "$store/debian"
  fi
  prefix=$store/debian/usr/local
  mkdir -p "$prefix/lib/node_modules"
  cp -aT "$(realpath "$(go env GOROOT)")" "$prefix/go"
  cp -L "$(command -v node)" "$prefix/bin/"
  cp -aT "$(dirname "$(realpath "$(command -v npm)")")/.." "$prefix/lib/node_modules/npm"
  ln -sf ../lib/node_modules/npm/bin/npm-cli.js "$prefix/bin/npm"
  cp -L /etc/ssl/certs/ca-certificates.crt "$prefix/share/certificates.crt"
  import localhost/bellteam-go ./usr/local/bin/node --change 'ENV GOPATH=/go' --change 'ENV SSL_CERT_FILE=/usr/local/share/certificates.crt'
  import localhost/bellteam-node ./usr/local/go --change 'ENV NODE_EXTRA_CA_CERTS=/usr/local/share/certificates.crt'
fi

"$podman" build --format docker --network host --pull=never --layers --file deploy/Dockerfile --tag localhost/bellteam \
  --build-arg GO_IMAGE=localhost/bellteam-go --build-arg NODE_IMAGE=localhost/bellteam-node \
  --build-arg EXTRAS= --build-arg VERSION=test-image .
go test -count=1 -v -run=TheImage ./internal/test/system/install -image.podman="$podman"
