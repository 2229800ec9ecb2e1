package login

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"bellteam/deliverd/internal/checkup"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/deliverd/internal/harness/claude"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/homes"
	"bellteam/internal/wait"
)

const (
	// refreshMargin is how long before a token expires it is refreshed. The CLIs would do that themselves at
	// 5 minutes, also in a short run of ours that might end before the new token is saved.
	refreshMargin = 15 * time.Minute
	// serverMargin is the same for an MCP server's token, which Claude Code refreshes only in its last 5 minutes.
	serverMargin = 4 * time.Minute
	// refreshPoll is short, since a timer stands still while the machine sleeps.
	refreshPoll = 5 * time.Second
	savePoll    = 20 * time.Millisecond
	// After a refresh that has failed, the pause before the next doubles from the first of these to the second.
	shortestPause, longestPause = 10 * time.Second, time.Hour
)

// A Refresher keeps the logins of Claude Code and Codex alive. The bots have only access tokens, so it has
// the CLI itself refresh each login in the owner's HOME, once for all, and hands the new token round.
type Refresher struct {
	runner runner.Runner
	// logins has those to the providers, by harness.
	logins map[string]*refreshable
	wake   chan struct{}
}

// A refreshable is one login.
type refreshable struct {
	name    string
	margin  time.Duration
	token   func() (token homes.Token, found bool)
	refresh func(context.Context) error
	// refused says that the provider has refused a token that had not expired.
	refused atomic.Bool

	// mu guards the rest, and is held through a refresh.
	mu sync.Mutex
	// handedRound is the token that the bots have.
	handedRound string
	triedAt     time.Time
	pause       time.Duration
}

func NewRefresher(bots runner.Runner) *Refresher {
	r := &Refresher{runner: bots, logins: map[string]*refreshable{}, wake: make(chan struct{}, 1)}
	for _, name := range catalog.Names() {
		if kind, _ := catalog.Find(name); kind.Refresh != nil {
			r.logins[name] = &refreshable{
				name:    name,
				margin:  refreshMargin,
				token:   func() (homes.Token, bool) { return bots.Homes().Token(name) },
				refresh: func(ctx context.Context) error { return checkup.Ask(ctx, kind, bots.Shared(), kind.Refresh) },
			}
		}
	}
	return r
}

// serverLogin is Claude Code's login to an MCP server.
func (r *Refresher) serverLogin(server string) *refreshable {
	kind, _ := catalog.Find("claude") // It is built in.
	return &refreshable{
		name:   "claude/" + server,
		margin: serverMargin,
		token: func() (homes.Token, bool) {
			token, found := r.runner.Homes().ClaudeServerTokens()[server]
			return token, found
		},
		refresh: func(ctx context.Context) error {
			return checkup.Ask(ctx, kind, r.runner.Shared(), claude.ConnectTo(server))
		},
	}
}

// Run refreshes each token before it expires, until ctx ends.
func (r *Refresher) Run(ctx context.Context) error {
	servers := map[string]*refreshable{}
	for {
		for _, login := range r.logins {
			r.refreshIfDue(ctx, login, longestPause)
		}
		for server := range r.runner.Homes().ClaudeServerTokens() {
			if servers[server] == nil {
				servers[server] = r.serverLogin(server)
			}
			r.refreshIfDue(ctx, servers[server], longestPause)
		}
		select {
		case <-time.After(refreshPoll):
		case <-r.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

// Await returns when the bots have a valid token for a CLI, if one can be had. It comes before any use of
// the CLI, in the owner's HOME too, where a second refresh would find the refresh token spent.
func (r *Refresher) Await(ctx context.Context, harness string) {
	if login := r.logins[harness]; login != nil {
		r.refreshIfDue(ctx, login, shortestPause)
	}
}

// TurnEnded is a delivery.Observer. A provider can revoke an access token and still take its refresh token.
func (r *Refresher) TurnEnded(_ context.Context, _ *changelog.Tx, turn delivery.Turn) error {
	if login := r.logins[turn.Harness]; login != nil && turn.GetFailure().GetCode() == driver.CodeLoggedOut {
		login.refused.Store(true)
		wait.Nudge(r.wake)
	}
	return nil
}

// refreshIfDue keeps the pause after a failure. Once the token has expired, it keeps it for no longer than patience.
func (r *Refresher) refreshIfDue(ctx context.Context, login *refreshable, patience time.Duration) {
	login.mu.Lock()
	defer login.mu.Unlock()
	token, found := login.token()
	if token.Value != login.handedRound {
		login.pause = 0 // The owner has signed in.
	}
	pause, left := login.pause, time.Until(token.Expires)
	if left <= 0 {
		pause = min(pause, patience)
	}
	isDue := login.refused.Swap(false) || left < login.margin
	if found && isDue && time.Since(login.triedAt) >= pause {
		r.refreshLocked(ctx, login, token)
	} else {
		r.handRoundLocked(login, token)
	}
}

// refreshLocked outlasts ctx. Cut short, it could spend the refresh token and not save the next.
func (r *Refresher) refreshLocked(ctx context.Context, login *refreshable, before homes.Token) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	r.handRoundLocked(login, before)
	ended := make(chan error, 1)
	go func() { ended <- login.refresh(ctx) }()
	var err error
	// The old token may stop working at once, so the bots get the new one as soon as it is saved.
	after := before
	for running := true; running; r.handRoundLocked(login, after) {
		select {
		case err = <-ended:
			running = false
		case <-time.After(savePoll):
		}
		after, _ = login.token()
	}
	login.triedAt, login.pause = time.Now(), min(max(2*login.pause, shortestPause), longestPause)
	if after.Value == before.Value || after.Value == "" {
		slog.Warn("a login was not refreshed", "login", login.name, "error", err)
		return
	}
	slog.Info("a login was refreshed", "login", login.name)
	if time.Until(after.Expires) > login.margin {
		login.pause = 0
	}
}

func (r *Refresher) handRoundLocked(login *refreshable, token homes.Token) {
	if token.Value == login.handedRound {
		return
	}
	login.handedRound = token.Value
	if err := r.runner.Homes().FurnishAll(); err != nil {
		slog.Warn("hand a token to the bots", "login", login.name, "error", err)
	}
}
