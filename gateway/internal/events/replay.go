package events

import (
	"context"
	"maps"

	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// replay gives the events between two cursors. It gives a resync instead when from is nil, when the
// logs cannot tell, or when reading everything again is the smaller job.
func (h *Hub) replay(from, to cursor) []*frame {
	// The streams that a gateway takes over mostly stand at the same place.
	frames, _, _ := h.replays.Do(from.String()+" "+to.String(), func() (any, error) {
		r := replay{at: maps.Clone(from)}
		whole := from != nil
		for log, end := range to {
			whole = whole && r.read(h, log, end)
		}
		if !whole {
			return []*frame{resyncFrame(to.String())}, nil
		}
		return r.frames, nil
	})
	return frames.([]*frame)
}

type replay struct {
	at     cursor
	frames []*frame
	cost   int
}

// read adds one log's events up to end, and reports whether it got there.
func (r *replay) read(h *Hub, log string, end int64) bool {
	if r.at[log] < end {
		ctx, stop := context.WithTimeout(h.running, logTimeout)
		defer stop()
		changelog.FollowRemote(ctx, h.logs[log], new(r.at[log]), func(response *pb.WatchResponse) error {
			if response.GetStart().GetResync() || r.cost > maxBacklog {
				stop()
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			r.at[log] = response.GetPosition()
			if f := changeFrame(response.GetChange(), r.at); f != nil {
				r.frames = append(r.frames, f)
				r.cost += f.cost()
			}
			if r.at[log] >= end {
				stop()
			}
			return nil
		})
	}
	// A position past the end is from another database, such as the one before a restore.
	return r.at[log] == end
}
