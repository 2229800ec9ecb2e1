package hook

import (
	"context"
	"log/slog"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/action"
	"bellteam/schedulerd/internal/schedule"
)

const (
	retryPause = 2 * time.Second
	// maxNap is how late a turn can be after a sleep of the machine, which no timer counts.
	maxNap = time.Minute
)

// A worker is the goroutine of one hook. It ends when the hook has nothing to do.
type worker struct {
	hookID string
	news   chan struct{}

	// The rest is set during a turn.
	callOff context.CancelCauseFunc
	// held is why the turn waits in deliverd. It is not stored: a turn that is taken up again says it anew.
	held *pb.Fault
	// over is closed when the turn's end has been recorded, or the service has stopped.
	over chan struct{}
}

// wake has a hook's worker look at the database again.
func (s *Service) wake(hookID string) *worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.workers[hookID]
	if w != nil {
		wait.Nudge(w.news)
		return w
	}
	w = &worker{hookID: hookID, news: make(chan struct{}, 1)}
	if s.living.Err() == nil {
		s.workers[hookID] = w
		s.tasks.Go(func() { s.work(rpc.WithPrincipal(s.living, rpc.Daemon), w) })
	}
	return w
}

func (s *Service) work(ctx context.Context, w *worker) {
	for ctx.Err() == nil {
		nap, isIdle, err := s.step(ctx, w)
		if err != nil && ctx.Err() == nil {
			slog.Warn("deliver a webhook's events", "hook", w.hookID, "error", err)
			nap = retryPause
		} else if isIdle && s.retire(w) {
			return
		}
		if nap > 0 {
			timer := s.clock.NewTimer(min(nap, maxNap))
			select {
			case <-ctx.Done():
			case <-w.news:
			case <-timer.Chan():
			}
			timer.Stop()
		}
	}
}

// retire refuses if the worker has been woken since it last looked.
func (s *Service) retire(w *worker) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-w.news:
		return false
	default:
		delete(s.workers, w.hookID)
		return true
	}
}

// step does the next thing that is left to do, or says how long it is until then.
func (s *Service) step(ctx context.Context, w *worker) (nap time.Duration, isIdle bool, err error) {
	open, err := readOpenTurn(ctx, s.log, w.hookID)
	if err != nil {
		return 0, false, err
	}
	if open != nil {
		return 0, false, s.perform(ctx, w, open)
	}
	h, err := sqlite.First(readHooks(ctx, s.log, `id = ?`, w.hookID))
	if err != nil {
		return 0, false, err
	}
	if h == nil {
		if err := s.log.Exec(ctx, `DELETE FROM hook_events WHERE hook_id = ?`, w.hookID); err != nil {
			return 0, false, err
		}
		return 0, true, s.forgetTurns(ctx, w.hookID, 0, time.Time{})
	}
	due, _, err := s.nextTurn(ctx, s.log, h)
	if err != nil || due.IsZero() {
		return 0, due.IsZero(), err
	}
	if nap := due.Sub(s.clock.Now()); nap > 0 {
		return nap, false, nil
	}
	if err := s.forgetTurns(ctx, h.id, turnsKept-1, s.clock.Now().Add(-time.Hour)); err != nil {
		return 0, false, err
	}
	return 0, false, s.log.Write(ctx, func(tx *changelog.Tx) error { return s.beginTurn(ctx, tx, h.id) })
}

// perform sends a turn, waits until it is over, and records what came of it.
func (s *Service) perform(ctx context.Context, w *worker, t *turn) error {
	events, err := s.quoteEvents(ctx, t)
	if err != nil {
		return err
	}
	telling, callOff := context.WithCancelCause(ctx)
	defer callOff(nil)
	s.mu.Lock()
	w.callOff, w.over = callOff, make(chan struct{})
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.held = nil
		close(w.over)
	}()

	messageID, failure := s.world.Tell(telling, action.Prompt{
		ID:      t.id,
		Holder:  t.holder,
		Source:  &pb.ScheduleMark{Id: t.hookID, Name: t.GetName(), Hook: true},
		Text:    t.GetPrompt(),
		Events:  events,
		Targets: t.GetTargets(),
		Waits:   func(reason *pb.Fault) { s.noteHold(ctx, w, t, reason) },
		AwaitTurn: func(context.Context) (bool, error) {
			if s.isCalledOff(w) {
				callOff(schedule.ErrHookOff)
			}
			return false, telling.Err()
		},
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failure == nil:
	case schedule.IsCalledOff(telling):
		failure = context.Cause(telling)
	case fault.From(failure).Code == fault.CodeInternal:
		slog.Error("deliver a webhook's events", "hook", t.hookID, "error", failure)
	}
	return s.log.Write(ctx, func(tx *changelog.Tx) error { return t.end(ctx, tx, s.clock.Now(), messageID, failure) })
}

func (s *Service) noteHold(ctx context.Context, w *worker, t *turn, reason *pb.Fault) {
	if reason.GetCode() == "" {
		reason = nil
	}
	s.mu.Lock()
	isNews := w.held.GetCode() != reason.GetCode()
	w.held = reason
	s.mu.Unlock()
	if isNews {
		_ = s.log.Changed(ctx, changeKind, t.holder.ID) // A screen that misses it catches up with the next change.
	}
	s.withdrawIfCalledOff(w)
}

// holdOf says why a hook's turn waits in deliverd, or is nil.
func (s *Service) holdOf(hookID string) *pb.Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.workers[hookID]; w != nil {
		return w.held
	}
	return nil
}

// withdrawIfCalledOff ends a turn that waits though its hook has been switched off or deleted, and gives a channel
// that closes when that is done. It gives nil for any other: one that a bot is at work on goes on.
func (s *Service) withdrawIfCalledOff(w *worker) <-chan struct{} {
	s.mu.Lock()
	held, callOff, over := w.held, w.callOff, w.over
	s.mu.Unlock()
	if held == nil || !s.isCalledOff(w) {
		return nil
	}
	callOff(schedule.ErrHookOff)
	return over
}

func (s *Service) isCalledOff(w *worker) bool {
	open, _ := readOpenTurn(s.living, s.log, w.hookID) // In doubt it goes on, and the owner can cancel it in the chat.
	return open != nil && open.isCalledOff
}
