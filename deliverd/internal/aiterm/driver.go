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
	"path/filepath"
	"time"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
)

const programName = "aiterm-mcp"

type Driver struct {
	// Dir is the folder for the ledgers, which no bot can reach.
	Dir string
	// Env is an environment without any bot's secrets. Aiterm is looked for on its PATH.
	Env runner.Variables
	// ToolsAt is where BellTeam's tools are. A seat that an earlier server gave another place is replaced.
	ToolsAt string

	// poll is how often a turn's interim words are fetched, where that is not defaultPoll.
	poll time.Duration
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

// alone gives a client for one job that is done for no bot. Its Aiterm passes env on to what it starts.
func (d *Driver) alone(env runner.Variables) *client { return d.aloneAs(runner.Bot{Env: env}) }

// aloneAs is alone for a job that is done as a bot.
func (d *Driver) aloneAs(bot runner.Bot) *client {
	return &client{program: d.Env.Find(programName), bot: bot, mortal: true}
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
	proctree.EndMarked(s.terminalMark())
	s.removeFiles()
	s.Release()
}
