package telegram

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/notifyd/internal/telegram/botapi"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeUnreachable = "TELEGRAM_UNREACHABLE"
	noticeTopic     = "telegram"
	noticeTimeout   = time.Second
)

// A direction can fail while the other works: a bot that the owner has blocked still gets its updates.
type direction int

const (
	receiving direction = iota
	sending
)

// health is what keeps messages from passing. What only the owner can mend becomes a notice.
type health struct {
	notices pb.NoticeServiceClient

	mu       sync.Mutex // Guards the rest.
	problems [2]*fault.Error
	// told is the code of the notice that stands, or "" for none. It is nil until deliverd has been told either.
	told *string
}

func problemOf(failed *botapi.Error) *fault.Error {
	switch failed.Status {
	case http.StatusUnauthorized, http.StatusNotFound:
		return fault.Invalid(codeTokenInvalid,
			"Telegram does not accept the bot's token. Get the current one from BotFather, and save it under Settings → Telegram.")
	case http.StatusForbidden:
		return fault.Conflict("TELEGRAM_BLOCKED", "Your Telegram account has blocked the bot. Open its chat, and start it again.")
	case http.StatusConflict:
		return fault.Conflict("TELEGRAM_CONFLICT",
			"Another program takes this Telegram bot's messages. Stop it, or give BellTeam a bot of its own. Telegram says: %s", failed.Reason)
	}
	return fault.Unavailable(codeUnreachable, "The server cannot reach Telegram: %s.", failed.Reason)
}

func (h *health) problem() *fault.Error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return cmp.Or(h.problems[:]...)
}

// note takes the outcome of a call, which is nil if Telegram has answered it.
func (h *health) note(ctx context.Context, way direction, problem *fault.Error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := h.problems[way]; problem != nil && (last == nil || last.Code != problem.Code) {
		slog.WarnContext(ctx, "call Telegram", "error", problem)
	}
	h.problems[way] = problem
	// An outage ends by itself, and says nothing of whether what stood before it has been mended.
	if current := cmp.Or(h.problems[:]...); current == nil || current.Code != codeUnreachable {
		h.tellLocked(ctx, current)
	}
}

// forget is for a new setup.
func (h *health) forget(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.problems[:])
	h.tellLocked(ctx, nil)
}

// tellLocked tries once. If deliverd is down, the next call to Telegram leads here again.
func (h *health) tellLocked(ctx context.Context, problem *fault.Error) {
	var code string
	var trouble error
	if problem != nil {
		code, trouble = problem.Code, problem
	}
	if h.told != nil && *h.told == code {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	if h.told != nil && *h.told != "" && code != "" {
		h.tellLocked(ctx, nil) // A notice that stands is not replaced.
	}
	if daemon.Notify(ctx, h.notices, noticeTopic, trouble) == nil {
		h.told = &code
	}
}
