package aiterm

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"syscall"
	"time"

	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

const (
	defaultPoll = 3 * time.Second
	// idlePolls is how many polls apart the patrols of a seat without a turn are.
	idlePolls = 10
	// stallPatrols is how many patrols in a row must find the CLI at rest before its turn is given up.
	stallPatrols = 20
)

// watch ends each turn when its waiter does, and patrols meanwhile: a waiter never learns that a CLI has died.
func (s *seat) watch(ctx context.Context) {
	s.attend(ctx, s.patrol)
	for now := s.view.Load(); !now.ended && ctx.Err() == nil; now = s.view.Load() {
		s.watchTurn(ctx, now.oldest)
	}
}

// watchTurn returns when the turn, which may be nil, is no longer the oldest or needs another waiter.
func (s *seat) watchTurn(ctx context.Context, oldest *turn) {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	waitLife, stopWaiter := context.WithCancel(ctx)
	defer stopWaiter()
	outcomes, interval := make(chan outcome, 1), s.driver.pollInterval()
	if oldest == nil {
		interval *= idlePolls
	} else {
		waiting.Go(func() {
			got, err := s.await(waitLife, oldest.Waiter)
			if err != nil && waitLife.Err() == nil {
				slog.Warn("a waiter failed", "seat", s.SeatID, "error", err)
			}
			outcomes <- got
		})
	}

	patrols := time.NewTicker(interval)
	defer patrols.Stop()
	var again <-chan time.Time
	for now := s.view.Load(); now.oldest == oldest && !now.ended; now = s.view.Load() {
		select {
		case <-ctx.Done():
			return
		case <-again:
			return
		case <-now.outdated:
		case <-patrols.C:
			s.attend(ctx, s.patrol)
		case got := <-outcomes:
			again = time.After(interval)
			s.attend(ctx, func(ctx context.Context) error {
				if !got.isOver() || len(s.Turns) == 0 || s.Turns[0] != oldest {
					return s.patrol(ctx)
				}
				return s.finish(ctx, got)
			})
		}
	}
}

// attend does work that will come round again if it fails.
func (s *seat) attend(ctx context.Context, work func(context.Context) error) {
	err := s.hold(ctx, func() error { return work(ctx) })
	if err != nil && !errors.Is(err, errClosed) && ctx.Err() == nil {
		slog.Warn("watch a seat", "seat", s.SeatID, "error", err)
	}
}

// patrol fetches interim words, and ends what no waiter will report.
func (s *seat) patrol(ctx context.Context) error {
	seen, err := s.lookAlive(ctx)
	if errors.Is(err, errUnreachable) && ctx.Err() == nil && s.Pid != 0 && syscall.Kill(s.Pid, 0) != nil {
		s.end(ctx, "has ended", nil)
	}
	if err == nil {
		s.noteDialog(seen)
	}
	if err != nil || len(s.Turns) == 0 || !seen.isAtRest() {
		s.quiet = 0
		return err
	}
	// An error that Claude Code wrote while no waiter ran is only in the interim words.
	oldest := s.Turns[0]
	if s.quiet++; s.quiet < 2 || oldest.Error == "" && s.quiet < stallPatrols {
		return nil
	}
	s.quiet = 0
	if got := s.glance(ctx, oldest.Waiter); got.isOver() {
		return s.finish(ctx, got)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.endTurn("", s.unreported(oldest))
	if oldest.Residue {
		s.end(ctx, "was closed, so that text left in its input box joins no later message", nil)
	}
	return nil
}

// unreported is the failure of a turn whose end no waiter has seen.
func (s *seat) unreported(t *turn) *pb.Fault {
	if t.Error != "" {
		return s.failure(t.Error)
	}
	s.Unasked.miss(t.Tokens...)
	return &pb.Fault{
		Code:    driver.CodeUncertain,
		Message: "The bot's CLI went idle without finishing a turn for this message. Check the bot's screen, and resend it if need be.",
	}
}

// dialogPatrols is how many patrols in a row must find a dialog. Aiterm answers some by itself.
const dialogPatrols = 2

// noteDialog reports a dialog that stays on the CLI's screen, and then that it has gone.
func (s *seat) noteDialog(seen observation) {
	var dialog string
	switch seen.State {
	case "unknown":
		return
	case "blocked":
		if s.blocked++; s.blocked < dialogPatrols {
			return
		}
		dialog = cmp.Or(seen.Reason, "dialog")
	default:
		s.blocked = 0
	}
	if shown := dialog != ""; shown != s.AtDialog {
		s.AtDialog = shown
		s.emit(&pb.SeatEvent{Event: &pb.SeatEvent_Dialog{Dialog: dialog}})
	}
}
