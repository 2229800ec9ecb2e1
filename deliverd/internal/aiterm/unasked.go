package aiterm

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"bellteam/deliverd/internal/throughline"
	"bellteam/internal/wait"
)

// remembered is more than a snapshot of Throughline's record holds.
const remembered = 20

// unasked follows the turns that no waiter reports, which only Throughline sees: those that the CLI began
// by itself, and those of our own messages that we lost track of.
type unasked struct {
	// Cursor is how far the record has been read, and Seen has the latest turns taken from it.
	Cursor string
	Seen   []string
	// Missed has the tokens of the messages whose answers have not been shown.
	Missed []string
	// Shown is an answer that a waiter reported for a message, though it may be of a turn that came unasked.
	Shown string
}

func (u *unasked) miss(tokens ...string) { u.Missed = latest(append(u.Missed, tokens...)) }

func (u *unasked) forget(token string) {
	u.Missed = slices.DeleteFunc(u.Missed, func(missed string) bool { return missed == token })
}

func latest(list []string) []string { return list[max(0, len(list)-remembered):] }

func took(recorded throughline.Turn, tokens []string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(recorded.Prompt, token) })
}

// wantsRecord spares Codex, which begins no turn by itself, a process that waits.
func (s *seat) wantsRecord() bool {
	return len(s.Turns) == 0 && (s.Harness != codex || len(s.Unasked.Missed) > 0)
}

// watchRecord reads between turns, when all that the waiters report is known.
func (s *seat) watchRecord(ctx context.Context) {
	for s.record != nil && ctx.Err() == nil {
		now := s.view.Load()
		if now.ended {
			return
		}
		if !now.wantsRecord {
			select {
			case <-now.outdated:
			case <-ctx.Done():
			}
			continue
		}
		err := s.readRecord(ctx)
		if errors.Is(err, throughline.ErrNotReady) {
			wait.For(ctx, s.driver.pollInterval())
		} else if err != nil && ctx.Err() == nil {
			slog.Warn("read Throughline's record", "seat", s.SeatID, "error", err)
			wait.For(ctx, idlePolls*s.driver.pollInterval())
		}
	}
}

func (s *seat) readRecord(ctx context.Context) error {
	var after string
	if err := s.hold(ctx, func() error { after = s.Unasked.Cursor; return nil }); err != nil {
		return err
	}
	if after != "" {
		if err := s.record.Wait(ctx, after); err != nil || !s.view.Load().wantsRecord {
			return err
		}
	}
	turns, next, err := s.record.Read(ctx, after)
	if err != nil {
		return err
	}
	return s.hold(ctx, func() error {
		if s.Ended || len(s.Turns) > 0 {
			return nil
		}
		if next == after {
			return throughline.ErrNotReady
		}
		for _, recorded := range turns {
			s.showUnasked(recorded)
		}
		s.Unasked.Cursor, s.unwritten = next, true
		return nil
	})
}

func (s *seat) showUnasked(recorded throughline.Turn) {
	u := &s.Unasked
	isNew := recorded.CompletedAt >= s.Began.UnixMilli() && !slices.Contains(u.Seen, recorded.ID)
	if !isNew || !recorded.SelfStarted() && !took(recorded, u.Missed) {
		return
	}
	u.Seen = latest(append(u.Seen, recorded.ID))
	u.Missed = slices.DeleteFunc(u.Missed, func(token string) bool { return strings.Contains(recorded.Prompt, token) })
	if u.Shown != "" && strings.Contains(recorded.Answer, u.Shown) {
		u.Shown = ""
		return
	}
	s.emitStart()
	s.emitEnd(nil, recorded.Answer, nil)
}

// recordedAnswer looks in Throughline's record for the one that took any of these messages.
func (s *seat) recordedAnswer(ctx context.Context, tokens []string) (answer string, found bool) {
	if s.record == nil {
		return "", false
	}
	turns, _, _ := s.record.Read(ctx, s.Unasked.Cursor) // Without the record there is no answer, whatever the cause.
	at := slices.IndexFunc(turns, func(recorded throughline.Turn) bool { return took(recorded, tokens) })
	if at < 0 {
		return "", false
	}
	return turns[at].Answer, true
}
