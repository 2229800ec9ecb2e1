// Package aiterm is the driver that has Aiterm run each CLI in tmux, and is Aiterm's MCP client.
//
// Aiterm knows nothing of deliveries, so the driver keeps a ledger for each launch: what it may have
// typed, the turns that it waits for, and the events that deliverd has yet to save.
package aiterm

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
)

const programName = "aiterm-mcp"

// placeVariables say where Aiterm and Throughline keep a seat. Every process that deals with the seat
// needs the values that its launch had.
var placeVariables = []string{"HOME", "CODEX_HOME", "GROK_HOME", "XDG_STATE_HOME", "TMPDIR", "AITERM_STATE_BASE", "XDG_RUNTIME_DIR"}

type Driver struct {
	// Dir is the folder for the ledgers.
	Dir string
	// Env is an environment without any bot's secrets. Aiterm is looked for on its PATH.
	Env runner.Variables
	// ToolsAt is where BellTeam's tools are. A seat that an earlier server gave another place is replaced.
	ToolsAt string

	// poll is how often a turn's interim words are fetched, where that is not defaultPoll.
	poll    time.Duration
	clients pool
}

var _ driver.Driver = (*Driver)(nil)

func (*Driver) Name() string { return "aiterm" }

func (*Driver) Resumes() bool { return false }

// Installed reports whether there is an Aiterm, usable or not.
func (d *Driver) Installed() bool { return d.Env.Find(programName) != "" }

// Adopt leaves it to Follow to find out whether the CLI still lives, since a dead one may have left an answer.
func (d *Driver) Adopt(ctx context.Context, _, launchID string) (driver.Seat, error) {
	kept, err := readLedger(d.folder(launchID))
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			slog.Warn("a seat's ledger cannot be read, so the seat is given up", "launch", launchID, "error", err)
		}
		return nil, driver.ErrGone
	}
	s := d.newSeat(kept)
	if kept.AitermLaunchID == "" {
		s.abandon(ctx)
		return nil, driver.ErrGone
	}
	return s, nil
}

func (d *Driver) folder(launchID string) string { return filepath.Join(d.Dir, launchID) }

// alone gives a client for one job, whose Aiterm passes env on to what it starts.
func (d *Driver) alone(env runner.Variables) *client {
	return &client{program: d.Env.Find(programName), env: env, mortal: true}
}

// at gives the shared environment, moved to a place.
func (d *Driver) at(place []string) runner.Variables {
	return slices.DeleteFunc(slices.Clone(d.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(placeVariables, name)
	}).With(place...)
}

func placeOf(env runner.Variables) (place []string) {
	for _, name := range placeVariables {
		if value := env.Get(name); value != "" {
			place = append(place, name+"="+value)
		}
	}
	return place
}

func (d *Driver) pollInterval() time.Duration { return cmp.Or(d.poll, defaultPoll) }

// abandon undoes a launch that did not finish. A session left at a dialog would pass for a seat.
func (s *seat) abandon(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closePatience)
	defer cancel()
	seen, _ := s.observe(ctx, nil) // If this fails, so does the close.
	if err := s.closeSession(ctx); err != nil {
		slog.Warn("close a session that did not start", "seat", s.SeatID, "error", err)
	}
	if s.AitermLaunchID = seen.LaunchID; seen.LaunchID != "" {
		proctree.EndMarked(s.mark())
	}
	_ = os.RemoveAll(s.dir)
	s.Release()
}
