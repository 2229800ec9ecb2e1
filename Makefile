# `make run` needs Go and Node. `.ci/run` shows what the other targets need.

export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false

BELLTEAM := $(CURDIR)/.build/bellteam
CLIS := $(CURDIR)/.build/clis

# Installs the lock file of folder $1 into folder $2. It compares contents, since a checkout changes every file's time.
define npm-ci
cmp -s $1/package-lock.json $2/installed.json || { \
  mkdir -p $2 && cp $1/package.json $1/package-lock.json $2 && \
  (cd $2 && npm ci --no-audit --no-fund) && cp $1/package-lock.json $2/installed.json; }
endef

.PHONY: run build clis proto

run: build clis ## Start BellTeam with the pinned CLIs. ARGS go to `bellteam up`.
	PATH="$(CLIS)/node_modules/.bin:$$PATH" exec "$(BELLTEAM)" up $(ARGS)

build: ## Build .build/bellteam.
	go build -ldflags='-s -w' -o "$(BELLTEAM)" ./cmd/bellteam

clis: ## Install the pinned AI CLIs into .build/clis.
	@$(call npm-ci,deploy/clis,.build/clis)

proto: ## Generate Go from proto/.
	buf generate
