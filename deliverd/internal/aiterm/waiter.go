package aiterm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
)

// A waiter is the command that waits for a turn. It only reads files, so it may be run any number of times.
type waiter struct {
	Executable string   `json:"executable"`
	Args       []string `json:"args"`
}

// waiterAt is for a turn whose receipt was lost.
func (s *seat) waiterAt(eventCursor int64) waiter {
	return waiter{s.driver.Env.Find("aiterm-wait"), []string{"--session", s.SeatID, "--cursor", strconv.FormatInt(eventCursor, 10)}}
}

// An outcome is what a waiter prints.
type outcome struct {
	Outcome   string
	LaunchID  string `json:"launch_id"`
	TurnID    string `json:"turn_id"`
	At        string
	Error     string
	RateLimit string `json:"rate_limit"`
	Steer     struct{ Placement string }
	// These come in place of an outcome.
	Code, Message string
}

func (o outcome) isOver() bool {
	return slices.Contains([]string{"done", "error", "rate_limited", "not_taken"}, o.Outcome)
}

// isOf reports whether a steer's outcome is that of an earlier message's turn.
func (o outcome) isOf(earlier outcome) bool {
	if o.TurnID != "" && earlier.TurnID != "" {
		return o.TurnID == earlier.TurnID
	}
	return o.Steer.Placement == "same_turn" || o.At != "" && o.At == earlier.At
}

// await waits for as long as the turn takes.
func (s *seat) await(ctx context.Context, w waiter) (outcome, error) {
	for {
		if got, err := s.runWaiter(ctx, w); err != nil || got.Outcome != "timeout" {
			return got, err
		}
	}
}

// glance looks once. A waiter that fails counts as a turn that is not over.
func (s *seat) glance(ctx context.Context, w waiter) outcome {
	got, _ := s.runWaiter(ctx, w, "--timeout", "0")
	return got
}

func (s *seat) runWaiter(ctx context.Context, w waiter, more ...string) (outcome, error) {
	cmd := s.bot.Command(ctx, w.Executable, slices.Concat(w.Args, more)...)
	cmd.SysProcAttr = proctree.EndWithParent()
	// Every outcome but done has an exit status of its own.
	printed, exitErr := runner.Output(cmd)
	var got outcome
	switch err := json.Unmarshal(printed, &got); {
	case err != nil:
		return outcome{}, cmp.Or(exitErr, err)
	case got.Code == "AGENT_RATE_LIMITED":
		got.Outcome = "rate_limited"
	case got.Outcome == "":
		return outcome{}, fmt.Errorf("%s: %s", got.Code, got.Message)
	case got.LaunchID != s.AitermLaunchID:
		return outcome{}, errors.New("the cursor is of an earlier launch")
	}
	return got, nil
}
