# Built from the top of the repository. Both images must be Debian 13.
ARG GO_IMAGE=docker.io/library/golang:1.26-trixie
ARG NODE_IMAGE=docker.io/library/node:24-trixie-slim

# The optional tools to add, by their names in extras.sh, such as "grok cursor". They come from their makers' servers.
ARG EXTRAS=""

FROM ${GO_IMAGE} AS build
WORKDIR /src
ENV CGO_ENABLED=0 GOFLAGS="-trimpath -buildvcs=false"

ARG EXTRAS
ARG MCP_LAZY_COMMIT=ba0f4433fa668c57f3b5df400041559d140db533
COPY deploy/extras.sh /extras.sh
RUN mkdir /out && bash /extras.sh build ${EXTRAS}

ARG VERSION
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -ldflags="-s -w -X bellteam/internal/version.stamp=${VERSION}" -o /out/ ./cmd/bellteam

FROM ${NODE_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      build-essential ca-certificates cmake curl gh git jq openssh-client pkg-config procps python3 python3-dev \
      python3-pip python3-venv ripgrep rsync tmux tzdata unzip zip \
 && rm -rf /var/lib/apt/lists/*

# The defaults are those of deploy/clis, which the tests run on.
ARG CLAUDE_CODE_VERSION=2.1.358
ARG CODEX_VERSION=0.177.3
ARG COREPACK_VERSION=0.36.0
COPY deploy/clis/package.json deploy/clis/package-lock.json /opt/clis/
RUN cd /opt/clis \
 && npm pkg set "dependencies.@anthropic-ai/claude-code=${CLAUDE_CODE_VERSION}" "dependencies.@openai/codex=${CODEX_VERSION}" \
 && npm pkg delete "dependencies.@google/gemini-cli" \
 && npm install --no-audit --no-fund \
 && ln -s /opt/clis/node_modules/.bin/claude /opt/clis/node_modules/.bin/codex /usr/local/bin/ \
 && npm install --global --force --no-audit --no-fund "corepack@${COREPACK_VERSION}" \
 && rm -rf /root/.npm

ARG EXTRAS
ARG AITERM_VERSION=0.70.120
ARG THROUGHLINE_VERSION=0.16.49
ARG RTK_VERSION=v1.2.0
COPY deploy/extras.sh /tmp/extras.sh
RUN bash /tmp/extras.sh install ${EXTRAS} && rm -rf /tmp/* /root/.npm

# A new volume takes the owner of the folder under it, and a tmpfs its mode.
ARG UID=1000
RUN if id node >/dev/null 2>&1; then userdel --remove node; fi \
 && useradd --uid "${UID}" --user-group --create-home --shell /bin/bash bell \
 && install -d -o bell -g bell -m 0700 /srv/bellteam /home/bell/.local \
 && chmod 1777 /run
COPY --from=build /out/ /usr/local/bin/

# A CLI that the owner installs with `npm install -g` lands in the home volume, ahead of the image's.
ENV HOME=/home/bell \
    PATH=/home/bell/.local/bin:/usr/local/bin:/usr/bin:/bin \
    npm_config_prefix=/home/bell/.local \
    DISABLE_AUTOUPDATER=1 \
    RTK_TELEMETRY_DISABLED=1 \
    LANG=C.UTF-8 \
    TERM=xterm-256color \
    BELLTEAM_ROOT=/srv/bellteam \
    BELLTEAM_HOME=/home/bell \
    BELLTEAM_RUN_DIR=/run/bellteam \
    BELLTEAM_LISTEN=:4180 \
    BELLTEAM_ADMIN_LISTEN=:4182 \
    BELLTEAM_GUEST_LISTEN=:4183 \
    BELLTEAM_CALL_BRIDGE_SOCKET=/srv/bellteam/shared/tools/call-bridge/bellteam.sock \
    BELLTEAM_PERMISSIONS=auto
USER bell
WORKDIR /srv/bellteam
EXPOSE 4180 4183
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
  CMD curl --silent --show-error --fail-with-body --noproxy '*' "http://127.0.0.1:${BELLTEAM_WEB_PORT:-4180}/healthz"
# The supervisor collects orphans, so it can be PID 1.
ENTRYPOINT ["bellteam"]
CMD ["up"]
