package delivery

import (
	"cmp"
	"context"
	"log/slog"
	"time"
)

// watchInterval is short enough for a seat to be found idle several times in a row before it closes.
func (l *lane) watchInterval() time.Duration {
	return min(cmp.Or(l.IdleClose, time.Hour), cmp.Or(l.StuckAfter, time.Hour)) / 6
}

// watch looks for a seat that is stuck, or has had nothing to do for IdleClose. Closing that one frees
// its memory; the conversation stays, and the next message resumes it.
func (l *lane) watch(ctx context.Context) error {
	current := l.current.Load()
	if current == nil {
		return nil
	}
	switch _, working, err := presence(ctx, l.Log, l.seatID); {
	case err != nil:
		return err
	case working:
		return l.noteIfStuck(ctx, current)
	case l.IdleClose <= 0, l.isExtra():
	case current.isBusy(ctx):
		current.touch()
	case current.quietFor() >= l.IdleClose:
		slog.Info("closing an idle seat", "seat", l.seatID)
		return l.closeCLI(ctx)
	}
	return nil
}

// hasLongConversation holds for a seat that has no open delivery, and whose conversation has had at least ? turns.
const hasLongConversation = `NOT EXISTS (SELECT 1 FROM ` + openDeliveries + ` AND seat_id = seats.id)
	AND (SELECT count(*) FROM turns WHERE seat_id = seats.id AND conversation_id = seats.conversation_id) >= ?`

// RestartLong begins a new conversation for each bot that has nothing to do and whose conversation has
// had at least this many turns. A closed seat stays closed, and begins anew with its next message: most
// are closed at night, and would otherwise resume one conversation for ever.
func (d *Dispatcher) RestartLong(ctx context.Context, turns int) error {
	err := d.Log.Exec(ctx, `UPDATE seats SET conversation_id = '' WHERE state = 'closed' AND `+hasLongConversation, turns)
	if err != nil {
		return err
	}
	return d.updateSeats(ctx, `restart_wanted = 1 WHERE state = 'idle' AND `+hasLongConversation, turns)
}
