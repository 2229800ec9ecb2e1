package telegramtest

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	maxUpdates     = 100
	maxPollSeconds = 50
)

func (a *API) pushLocked(kind string, content Object) {
	a.updateID++
	a.updates = append(a.updates, Object{"update_id": a.updateID, kind: content})
	a.changed.Wake()
}

// getUpdatesLocked lets go of the lock while it waits.
func (a *API) getUpdatesLocked(r *http.Request) (any, *Trouble) {
	offset, _ := strconv.ParseInt(r.FormValue("offset"), 10, 64)
	seconds, _ := strconv.Atoi(r.FormValue("timeout"))
	confirm := func() {
		a.updates = slices.DeleteFunc(a.updates, func(update Object) bool { return update["update_id"].(int64) < offset })
	}
	confirm()
	if len(a.updates) == 0 && seconds > 0 {
		a.polls++
		a.waiting++
		defer func() { a.waiting-- }()
		a.changed.Wake()
		poll, token, timeout := a.polls, a.token, time.After(time.Duration(min(seconds, maxPollSeconds))*time.Second)
		for waiting := true; waiting && len(a.updates) == 0; {
			changed := a.changed.Next()
			a.mu.Unlock()
			select {
			case <-changed:
			case <-timeout:
				waiting = false
			case <-r.Context().Done():
				waiting = false
			}
			a.mu.Lock()
			if token != a.token {
				return nil, unauthorized
			}
			if poll != a.polls {
				return nil, &Conflict
			}
			confirm()
		}
	}
	return append([]Object{}, a.updates[:min(len(a.updates), maxUpdates)]...), nil
}

// Conflict ends a waiting request for updates when another comes.
var Conflict = Trouble{
	Status:      http.StatusConflict,
	Description: "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
}

// Unconfirmed counts the updates that the bot would get again.
func (a *API) Unconfirmed() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.updates)
}

// Renumber makes the next update's id lower than any before, as may happen after a week without one. It fails unless
// the bot is waiting for one.
func (a *API) Renumber() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.waiting == 0 {
		return errors.New("the bot is not waiting for an update")
	}
	a.updateID /= 2
	return nil
}
