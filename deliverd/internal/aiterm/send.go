package aiterm

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// nothingTyped is Aiterm's promise that the text has not reached the terminal.
	nothingTyped = "文字列は送信していません。"
	// sendGrace lets a deliverd that is told to stop hear how its send went.
	sendGrace = 2 * time.Second
	// doubtPatience is how long an Aiterm that we have lost may take to finish typing.
	doubtPatience = 3 * time.Second
)

var (
	errNotReady = fault.Conflict("BOT_INPUT_NOT_READY",
		"The message was not sent: the bot's CLI is not taking input. See on the bot's screen what it waits for, or restart the bot, and then send it again.")
	errSendBusy = fault.Conflict("BOT_SEND_BUSY",
		"The message was not sent: an earlier one to this bot was still being typed. Wait a little, and then send it again.")
	errUncertain = fault.Upstream(driver.CodeUncertain,
		"This message may have been typed into the bot's CLI, so it is not sent again. Check the bot's screen, and resend it if need be.")
)

type receipt struct {
	Mode        string
	EventCursor *int64  `json:"event_cursor"`
	Waiter      *waiter `json:"wait_process"`
	Residue     bool    `json:"submit_residue"`
}

// Send types an input once. For one that the ledger knows, it only finds out what became of it.
func (s *seat) Send(ctx context.Context, input *pb.Input) (steered bool, err error) {
	err = s.hold(ctx, func() error {
		if s.Sent == nil || s.Sent.DeliveryID != input.GetDeliveryId() {
			if err := s.send(ctx, input); err != nil {
				return err
			}
		}
		if !s.resolveDoubt(ctx) {
			return errUncertain
		}
		steered = s.Sent.Steered
		return nil
	})
	return steered, err
}

// Confirm needs nothing more: what the ledger does not know was never typed.
func (s *seat) Confirm(ctx context.Context, input *pb.Input) (bool, error) { return s.Send(ctx, input) }

// send returns nil also when it has not heard how the send went.
func (s *seat) send(ctx context.Context, input *pb.Input) error {
	seen, err := s.prepare(ctx)
	if err != nil {
		return unsent(err)
	}
	token := rand.Text()[:12]
	text, err := s.typed(input, token)
	if err != nil {
		return unsent(err)
	}
	s.Sent = &send{DeliveryID: input.GetDeliveryId(), Token: token, Before: seen.interim.EventCursor}
	s.Unasked.miss(token)
	if err := s.commit(); err != nil {
		return s.retract(unsent(err))
	}

	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(sendGrace, cancel) })()
	var got receipt
	_, err = s.aiterm.callWith(sending, mcp.Meta{callerKey: caller}, "pty_send", s.sendArguments(text, input.GetImagePaths()), &got)
	if err != nil {
		return s.explain(ctx, err)
	}
	return s.accept(ctx, got, seen)
}

// prepare makes sure that a live CLI, and not its shell, is there to be typed to.
func (s *seat) prepare(ctx context.Context) (observation, error) {
	seen, err := s.lookAlive(ctx)
	if err != nil || seen.State == stateBusy {
		return seen, err
	}
	// Claude Code's answer cannot be read once the next turn has been dispatched.
	if err := s.settle(ctx); err != nil {
		return seen, err
	}
	if len(s.Turns) == 0 && (s.ToolsAt != s.driver.ToolsAt || s.Files == "") {
		s.end(ctx, "was closed, as its tools or its HOME have moved", nil)
		return seen, errClosed
	}
	return seen, nil
}

func (s *seat) sendArguments(text string, images []string) object {
	arguments := object{"session_id": s.SeatID, "text": text, "require_agent": true}
	if len(images) > 0 {
		arguments["image"] = images
	}
	return arguments
}

func unsent(cause error) error {
	if _, isFault := fault.As(cause); isFault {
		return cause
	}
	return fault.Upstream(CodeUnusable, "The message was not sent: %v. Run `bellteam doctor`, and then send it again.", cause)
}

// retract takes a send out of the ledger, since nothing was typed.
func (s *seat) retract(reason error) error {
	s.Unasked.forget(s.Sent.Token)
	s.Sent, s.unwritten = nil, true
	return reason
}

// explain turns the failure of pty_send into a fault, or into nil where the text may have been typed.
func (s *seat) explain(ctx context.Context, err error) error {
	slog.Warn("Aiterm did not take a message", "seat", s.SeatID, "delivery", s.Sent.DeliveryID, "error", err)
	switch {
	case errors.Is(err, errUnreachable):
		return s.retract(unsent(err))
	case refusedAs(err, "STEER_NOT_QUEUED ", "STEER_STILL_QUEUED "):
		return nil
	case refusedAs(err, "AGENT_SESSION_REQUIRED:", s.noSession()):
		err = s.retract(errClosed)
		s.end(ctx, "is no longer known to Aiterm", nil)
		return err
	case refusedAs(err, "AGENT_SEND_BUSY:"):
		return s.retract(errSendBusy)
	case refusedWith(err, nothingTyped, "GROK_PROMPT_NOT_ACCEPTED_YET", "CLAUDE_SELECT_MENU_OPEN", "CLAUDE_RATE_LIMIT_MENU_NOT_CLOSED"):
		err = s.retract(errNotReady)
		// A session that has just vanished looks the same.
		if _, gone := s.lookAlive(ctx); errors.Is(gone, errClosed) {
			return errClosed
		}
		return err
	case refusedWith(err, "65536 bytesを超えています"), refusedAs(err, "image["):
		return s.retract(fault.Conflict(driver.CodeTurnError, "The message was not sent. Aiterm says: %v", err))
	case refusedWith(err, "USER_HOOK_BLOCKED:"):
		return fault.Conflict(driver.CodeTurnError, "A hook of the bot's CLI refused the message: %v", err)
	}
	return nil
}

func (s *seat) accept(ctx context.Context, got receipt, before observation) error {
	// A steer lacks these where Aiterm cannot follow it.
	waitable := got.EventCursor != nil && got.Waiter != nil
	switch {
	case got.Mode == "agent_dispatch" && waitable:
		s.dispatched(&turn{Cursor: *got.EventCursor, Waiter: *got.Waiter, Residue: got.Residue, Borrowed: before.State == stateBusy && len(s.Turns) == 0})
	case got.Mode != "agent_steer":
		s.end(ctx, "was closed, as its terminal took a message as plain text", nil)
		return errUncertain
	case waitable:
		s.track(s.take(&turn{Cursor: *got.EventCursor, Waiter: *got.Waiter, Residue: got.Residue, Steer: true}))
	case len(s.Turns) > 0:
		s.Turns[len(s.Turns)-1].join(s.take(&turn{Steer: true}))
	default:
		// Nobody waits for the turn that took it, so its acceptance is all that we learn.
		s.track(s.take(&turn{Steer: true}))
		s.Unasked.miss(s.Sent.Token)
		s.endTurn("", nil)
	}
	return nil
}

// take settles the latest send as the start of a turn.
func (s *seat) take(t *turn) *turn {
	s.Sent.Taken, s.Sent.Steered, s.unwritten = true, t.Steer, true
	s.Unasked.forget(s.Sent.Token)
	t.DeliveryIDs, t.Tokens = []string{s.Sent.DeliveryID}, []string{s.Sent.Token}
	return t
}

func (s *seat) dispatched(next *turn) {
	// A turn of Claude Code that fails writes no completion, so the next gets its cursor. Left waiting, it
	// would take the next one's answer.
	for slices.ContainsFunc(s.Turns, func(t *turn) bool { return !t.Steer && t.Cursor == next.Cursor }) {
		s.endTurn("", s.unreported(s.Turns[0]))
	}
	s.Dispatch, s.Heard, s.quiet = &next.Cursor, 0, 0
	s.track(s.take(next))
}

// resolveDoubt reports whether the latest send is known to have been taken. A dispatch shows, since it
// moves the event cursor. A steer leaves no trace.
func (s *seat) resolveDoubt(ctx context.Context) bool {
	if !s.Sent.Taken && s.Sent.DoubtedAt.IsZero() {
		s.Sent.DoubtedAt = time.Now()
		_ = s.commit() // hold tries again, and reports a failure.
	}
	for !s.Sent.Taken && !s.Ended {
		if _, err := s.look(ctx, nil); err != nil || s.Sent.Taken || time.Since(s.Sent.DoubtedAt).Abs() > doubtPatience || !wait.For(ctx, doubtPatience/10) {
			break
		}
	}
	return s.Sent.Taken
}
