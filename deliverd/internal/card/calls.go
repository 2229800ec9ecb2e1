package card

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// repeatWait is how long a consent's card outlasts the call that waited for it. A call that was cut off
// by the restart of a daemon on its way comes again within that time.
const repeatWait = rpc.RestartWait + time.Second

var callCutOff = &pb.Fault{Code: "CARD_CALL_CUT_OFF", Message: "The bot's call was cut off before it got an answer."}

// Calls knows which call waits for each consent. That call is what carries out an Allow, so without it there can be none.
type Calls struct {
	// newest has the context of the newest call for each card, by the card's id. One that has ended was cut off.
	newest  sync.Map
	changed wait.Broadcast
}

func (c *Calls) begin(call context.Context, id string) {
	c.newest.Store(id, call)
	c.changed.Wake()
}

func (c *Calls) end(call context.Context, id string) {
	c.newest.CompareAndDelete(id, call)
	c.changed.Wake()
}

// awaitRepeat returns at once, unless a card's call has been cut off. Then it waits until that call has come again, or
// the card has been withdrawn.
func (c *Calls) awaitRepeat(ctx context.Context, id string) error {
	for {
		changed := c.changed.Next()
		if call, found := c.newest.Load(id); !found || call.(context.Context).Err() == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// withdrawUnlessRepeated withdraws the card of a call that was cut off, unless the call comes again in time.
func (s Service) withdrawUnlessRepeated(call context.Context, id string, within time.Duration) {
	time.AfterFunc(within, func() {
		if newest, _ := s.Calls.newest.Load(id); newest != call {
			return
		}
		defer s.Calls.end(call, id)
		ctx := context.WithoutCancel(call)
		if err := s.Log.Write(ctx, func(tx *changelog.Tx) error { return WithdrawBecause(ctx, tx, id, callCutOff) }); err != nil {
			slog.WarnContext(ctx, "withdraw a card that no call waits for", "card", id, "error", err)
		}
	})
}

// ExpectRepeats is for a start, before any call is served: the end of the last deliverd has cut off every call that
// waited. They get longer to come again, since this deliverd is not ready yet.
func (s Service) ExpectRepeats(ctx context.Context) error {
	cutOff, cancel := context.WithCancel(ctx)
	cancel()
	open, err := AllOpen(ctx, s.Log)
	for _, card := range open {
		if card.GetForCall() {
			s.Calls.begin(cutOff, card.GetId())
			s.withdrawUnlessRepeated(cutOff, card.GetId(), 2*repeatWait)
		}
	}
	return err
}
