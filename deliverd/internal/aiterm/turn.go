package aiterm

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

// unreadable stands for an answer that Aiterm no longer has. The message was delivered all the same.
const unreadable = "(BellTeam could not read this answer from Aiterm. The bot's screen may still show it.)"

// settle ends the turns that are over.
func (s *seat) settle(ctx context.Context) error {
	for len(s.Turns) > 0 {
		got := s.glance(ctx, s.Turns[0].Waiter)
		if !got.isOver() {
			return ctx.Err()
		}
		if err := s.finish(ctx, got); err != nil {
			return err
		}
	}
	return nil
}

// finish ends the oldest turn. After an error it can be called again.
func (s *seat) finish(ctx context.Context, got outcome) error {
	oldest := s.Turns[0]
	if _, err := s.look(ctx, nil); err != nil || s.Turns[0] != oldest {
		return err
	}
	if s.failedUnseen(ctx, got) {
		got = outcome{Outcome: "error"}
	}
	overtaken := s.gatherSteers(ctx, got)
	if ctx.Err() != nil {
		return ctx.Err()
	}

	var answer string
	var failure *pb.Fault
	switch got.Outcome {
	case "done":
		var err error
		if answer, err = s.answer(ctx, got, overtaken); err != nil {
			return err
		}
	case "rate_limited":
		failure = &pb.Fault{Code: driver.CodeRateLimited, Message: cmp.Or(got.RateLimit, oldest.Error, got.Message, "The CLI has met its usage limit.")}
	case "not_taken":
		failure = &pb.Fault{Code: driver.CodeTurnError, Message: "The message was typed during a turn, and the bot's CLI dropped it. Send it again."}
	default:
		failure = s.failure(cmp.Or(got.Error, oldest.Error, "The turn ended in an error."))
	}
	// A steer that went down with the turn may never be reported, and the patrol then needs the reason.
	if len(s.Turns) > 1 && s.Turns[1].Steer && got.Outcome == "error" {
		s.Turns[1].Error = cmp.Or(got.Error, oldest.Error)
	}
	if oldest.Borrowed {
		s.Unasked.miss(oldest.Tokens...)
		s.Unasked.Shown = answer
	}
	s.quiet = 0
	s.endTurn(answer, failure)
	return nil
}

// failedUnseen reports whether a completion belongs to a steer's own turn. A turn of Claude Code that
// fails writes none, so its waiter takes the next for it.
func (s *seat) failedUnseen(ctx context.Context, got outcome) bool {
	if oldest := s.Turns[0]; s.Harness != claude || got.Outcome != "done" || oldest.Steer || oldest.Error == "" || len(s.Turns) < 2 {
		return false
	}
	next := s.glance(ctx, s.Turns[1].Waiter)
	return next.Steer.Placement == "next_turn" && next.isOf(got)
}

// gatherSteers joins to the oldest turn the steers that it took, and reports whether a later turn is over too.
func (s *seat) gatherSteers(ctx context.Context, got outcome) (overtaken bool) {
	for i := 1; i < len(s.Turns) && got.Outcome != "not_taken"; {
		later := s.Turns[i]
		switch its := s.glance(ctx, later.Waiter); {
		case !its.isOver():
			return false
		case its.Outcome == "not_taken":
			i++
		case later.Steer && its.isOf(got):
			s.Turns[0].join(later)
			s.Turns = slices.Delete(s.Turns, i, i+1)
		default:
			return true
		}
	}
	return false
}

// answer reads the oldest turn's answer. Aiterm has only the latest, so a quick next turn can take its place.
func (s *seat) answer(ctx context.Context, got outcome, overtaken bool) (string, error) {
	var read struct {
		Text   string
		TurnID string `json:"turn_id"`
	}
	// Without raw, a long answer loses its middle.
	err := s.aiterm.call(ctx, "pty_read", object{"session_id": s.SeatID, "agent_transcript": true, "raw": true}, &read)
	if err != nil && !isRefusal(err) {
		return "", err
	}
	if got.TurnID != "" && read.TurnID != "" {
		overtaken = got.TurnID != read.TurnID
	}
	if err == nil && !overtaken {
		return read.Text, nil
	}
	tokens := s.Turns[0].Tokens
	if recorded, found := s.recordedAnswer(ctx, tokens); found || ctx.Err() != nil {
		return recorded, ctx.Err()
	}
	slog.Warn("an answer could not be read", "seat", s.SeatID, "overtaken", overtaken, "error", err)
	s.Unasked.miss(tokens...)
	return unreadable, nil
}
