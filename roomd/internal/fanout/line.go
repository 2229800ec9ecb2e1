package fanout

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"bellteam/internal/wait"
)

const retryPause = 500 * time.Millisecond

// A line is work that is done in order: with no bot, the routing of a room's posts, and otherwise
// the handing of them to that member.
type line struct{ roomID, botID string }

// lines runs each line that has work in a goroutine of its own. The zero value is ready.
type lines struct {
	mu sync.Mutex // Guards the rest.
	// woken has the lines that are at work, and is true for one that must look again before it rests.
	woken map[line]bool
	// start is set while run is under way.
	start func(line)
}

// wake says that a line may have work.
func (ls *lines) wake(l line) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.woken == nil {
		ls.woken = map[line]bool{}
	}
	_, atWork := ls.woken[l]
	ls.woken[l] = true
	if !atWork && ls.start != nil {
		ls.start(l)
	}
}

// run calls step for each woken line until it is idle, and again after a pause if it fails.
func (ls *lines) run(ctx context.Context, step func(context.Context, line) (idle bool, err error)) {
	var workers sync.WaitGroup
	ls.mu.Lock()
	ls.start = func(l line) { workers.Go(func() { ls.work(ctx, l, step) }) }
	for l := range ls.woken {
		ls.start(l)
	}
	ls.mu.Unlock()

	<-ctx.Done()
	ls.mu.Lock()
	ls.start = nil
	ls.mu.Unlock()
	workers.Wait()
}

func (ls *lines) work(ctx context.Context, l line, step func(context.Context, line) (bool, error)) {
	for failing := false; ctx.Err() == nil; {
		idle, err := step(ctx, l)
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("a room's post waits", "room", l.roomID, "bot", l.botID, "error", err)
		}
		failing = err != nil
		if failing {
			wait.For(ctx, retryPause)
		} else if idle && ls.rest(l) {
			return
		}
	}
}

// rest lets a line go, unless it has been woken since it last asked.
func (ls *lines) rest(l line) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.woken[l] {
		ls.woken[l] = false
		return false
	}
	delete(ls.woken, l)
	return true
}
