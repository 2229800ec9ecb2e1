package room

import (
	"context"

	"bellteam/internal/timeline/search"
	"bellteam/roomd/internal/event"
)

// History is all the rooms' posts, for search. A bot may search the rooms that it is in.
func (s *Store) History() search.History {
	return search.History{
		Log: s.Log, Kind: event.ChangeKind, OpenTo: s.idsOpenToCaller,
		Query: `SELECT rowid AS position, room_id AS conversation, body AS item FROM events WHERE +type = 'post'`,
	}
}

func (s *Store) idsOpenToCaller(ctx context.Context) (ids []string, err error) {
	rooms, err := s.List(ctx)
	for _, room := range rooms {
		if RequireMember(ctx, room) == nil {
			ids = append(ids, room.GetId())
		}
	}
	return ids, err
}
