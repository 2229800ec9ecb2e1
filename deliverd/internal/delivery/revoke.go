package delivery

import (
	"context"
	"log/slog"
	"sync"
)

// EndRunningCode ends all of a bot's code that runs, since a process keeps the reach that it started with.
// The caller has outdated its seats. Their conversations stay, and the next delivery resumes them.
func (d *Dispatcher) EndRunningCode(ctx context.Context, botID string) {
	d.revoking.Lock()
	defer d.revoking.Unlock()
	d.endLaunches(botID, "")
	seats, err := readSeatIDs(ctx, d.Log, `SELECT bot_id, id FROM seats WHERE bot_id = ?`, botID)
	if err != nil {
		slog.Warn("list the seats of a bot that has lost access", "bot", botID, "error", err)
	}
	var closing sync.WaitGroup
	for _, seat := range seats {
		closing.Go(func() { d.interruptAndClose(ctx, seat.ID) })
	}
	closing.Wait()
	ctx, cancel := context.WithTimeout(ctx, closeLimit)
	defer cancel()
	d.Launcher.RestartScripts(ctx, botID)
}

// interruptAndClose interrupts first, so that the turn ends as a stopped one and the CLI saves its conversation.
func (d *Dispatcher) interruptAndClose(ctx context.Context, seatID string) {
	ctx, cancel := context.WithTimeout(ctx, closeLimit)
	defer cancel()
	if seat, _ := d.AwaitSeat(ctx, seatID); seat != nil {
		_ = seat.Interrupt(ctx) // What does not end here is killed afterwards.
		_ = seat.Close(ctx)
	}
}

// awaitRevocations keeps a new launch from being ended with the old code.
func (d *Dispatcher) awaitRevocations() {
	d.revoking.RLock()
	defer d.revoking.RUnlock()
}
