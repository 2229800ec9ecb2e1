package aiterm

import (
	"context"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	stateBusy = "busy"
	// caller unlocks interim words.
	callerKey, caller = "aiterm/caller", "BellTeam"
)

type observation struct {
	LaunchID               string `json:"launch_id"`
	State, Reason          string
	HarnessAlive           *bool `json:"harness_alive"`
	PendingChildDeliveries *int  `json:"pending_child_deliveries"`
	Activity               struct {
		Cursor        string
		OutputChanged *bool `json:"output_changed"`
		Processes     *int  `json:"post_startup_process_count"`
	}
	interim struct {
		EventCursor *int64 `json:"event_cursor"`
		Words       []struct {
			Seq        int
			Text, Kind string
		}
	}
}

// isDead is also true of a seat that Aiterm has put to sleep. A send would wake it as another launch,
// without the bot's environment.
func (o observation) isDead() bool {
	asleep := o.Reason == "idle_timeout" || o.Reason == "native_vanished"
	return asleep || o.State == "dead" || o.State == "missing" || is(o.HarnessAlive, false)
}

func (o observation) isAtRest() bool { return o.State == "idle" && is(o.Activity.OutputChanged, false) }

// isOurs is false for a session that has lost its registration, or that a later launch has taken.
func (s *seat) isOurs(seen observation) bool { return seen.LaunchID == s.AitermLaunchID }

// observe asks how the seat is. output, if not nil, holds the mark from which a change is told, and gets the next.
func (s *seat) observe(ctx context.Context, output *string) (seen observation, err error) {
	arguments := object{"session_id": s.SeatID}
	if output != nil && *output != "" {
		arguments["cursor"] = *output
	}
	ask := func() (mcp.Meta, error) {
		return s.aiterm.callWith(ctx, mcp.Meta{callerKey: caller, "aiterm/interim_after": s.Heard}, "pty_observe", arguments, &seen)
	}
	meta, err := ask()
	if err != nil && !isRefusal(err) && !errors.Is(err, errUnreachable) && ctx.Err() == nil {
		meta, err = ask() // Aiterm had died, and this starts another.
	}
	if output != nil {
		*output = seen.Activity.Cursor
	}
	if err == nil && seen.State == "" {
		err = errors.New("pty_observe gave no state")
	}
	if err != nil {
		return seen, err
	}
	return seen, convert(meta["aiterm/interim_words"], &seen.interim)
}

// look observes the seat, and takes in what that shows: interim words, or that a send in doubt was typed.
func (s *seat) look(ctx context.Context, output *string) (observation, error) {
	seen, err := s.observe(ctx, output)
	latest := seen.interim.EventCursor
	if err != nil || !s.isOurs(seen) || latest == nil {
		return seen, err
	}
	if s.Sent != nil && !s.Sent.Taken && !is(s.Sent.Before, *latest) {
		s.dispatched(&turn{Cursor: *latest, Waiter: s.waiterAt(*latest)})
		return s.look(ctx, output)
	}
	if len(s.Turns) == 0 || !is(s.Dispatch, *latest) {
		return seen, nil
	}
	speaking := s.Turns[max(0, slices.IndexFunc(s.Turns, func(t *turn) bool { return !t.Steer && t.Cursor == *latest }))]
	for _, word := range seen.interim.Words {
		// An error is shown once, as the turn's failure, and not at all if the CLI gets over it.
		if s.Heard = word.Seq; word.Kind == "error" {
			speaking.Error = word.Text
		} else {
			s.emitWords(word.Text)
		}
	}
	return seen, nil
}

// lookAlive is look, which ends a seat whose CLI is gone and then fails with errClosed.
func (s *seat) lookAlive(ctx context.Context) (observation, error) {
	if s.Ended {
		return observation{}, errClosed
	}
	seen, err := s.look(ctx, &s.patrolled)
	if err != nil || s.isOurs(seen) && !seen.isDead() {
		return seen, err
	}
	how := "ended (" + seen.Reason + ")"
	if !seen.isDead() {
		how = "is no longer known to Aiterm"
	}
	s.end(ctx, how, nil)
	return seen, errClosed
}
