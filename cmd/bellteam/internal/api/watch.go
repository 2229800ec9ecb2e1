package api

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	"bellteam/internal/fault"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// idleTimeout is three of the server's pings, after which the connection is taken for dead.
	idleTimeout = 45 * time.Second
	// longestOutage is how long a Watch tries to get its stream back.
	longestOutage = 2 * time.Minute
)

var (
	// ErrDone ends a Watch without an error.
	ErrDone = errors.New("done")
	// ErrStopped says that the server on this machine has ended during a Watch.
	ErrStopped = errors.New("BellTeam stopped")
)

// A Watcher is told of the items of all chats and rooms.
type Watcher struct {
	// ChatID is the bot or the room that it is there for.
	ChatID string
	// CatchUp reads what the stream has not told. It is called first, after each gap, and when the bot or the room
	// itself has changed. So a deletion ends the Watch.
	CatchUp func() error
	// Item gets an item that is new or has changed. It may be one that CatchUp has read already.
	Item func(*pb.ItemEvent) error
}

// A final error ends a Watch, where any other has it connect again.
type final struct{ error }

// Final marks an error of a Watcher as no failure of the connection.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return final{err}
}

// Watch follows the event stream until a Watcher gives ErrDone or a Final error. It outlasts a short outage.
func (c *Client) Watch(ctx context.Context, watcher Watcher) error {
	var lost time.Time
	for {
		err := c.watchOnce(ctx, watcher, func() { lost = time.Time{} })
		if lost.IsZero() {
			lost = time.Now()
		}
		if ended, isFinal := errors.AsType[final](err); isFinal {
			return ended.error
		}
		refusal, isRefusal := fault.As(err)
		switch {
		case errors.Is(err, ErrDone):
			return nil
		case c.IsUp != nil && !c.IsUp():
			return ErrStopped
		case isRefusal && (refusal.Class != codes.Unavailable || strings.HasSuffix(refusal.Code, "_NOT_FOUND")):
			return err
		case ctx.Err() != nil || time.Since(lost) > longestOutage:
			return err
		}
		wait.For(ctx, min(100*time.Millisecond+time.Since(lost)/2, 5*time.Second))
	}
}

func (c *Client) watchOnce(ctx context.Context, watcher Watcher, caughtUp func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dead := time.AfterFunc(idleTimeout, cancel)
	defer dead.Stop()
	body, err := c.Open(ctx, "/api/events?detail=1")
	if err != nil {
		return err
	}
	defer body.Close()
	var event string
	for lines := bufio.NewReader(body); ; dead.Reset(idleTimeout) {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("follow %s: %w", c.Address, err)
		}
		switch field, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(": ")); {
		case string(field) == "event":
			event = string(value)
		case string(field) != "data":
		case event == "ready" || event == "resync":
			if err = watcher.CatchUp(); err == nil {
				caughtUp()
			}
		case event == "changed":
			changed := new(pb.ChangedEvent)
			if err = Final(c.Decode(value, changed)); err == nil && changed.GetId() == watcher.ChatID {
				err = watcher.CatchUp()
			}
		case event == "item":
			changed := new(pb.ItemEvent)
			if err = Final(c.Decode(value, changed)); err == nil {
				err = watcher.Item(changed)
			}
		}
		if err != nil {
			return err
		}
	}
}
