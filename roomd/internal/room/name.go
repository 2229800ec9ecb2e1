package room

import (
	"context"
	"slices"
	"strings"

	"bellteam/internal/content/naming"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
)

// Find resolves an id or a name. The rooms that accounts have made go only by their ids, so that no account can
// attract the owner's posts by choosing a name.
func (s *Store) Find(ctx context.Context, reference string) (*Room, error) {
	if r, err := s.Get(ctx, reference); !fault.Is(err, CodeNotFound) {
		return r, err
	}
	if layout.IsID(reference) {
		// The id of a room in the trash does not pass to a room that has it as its name.
		switch deleted, err := read(ctx, s.Log, `id = ? AND deleted_at IS NOT NULL`, reference); {
		case err != nil:
			return nil, err
		case len(deleted) > 0:
			return nil, notFound(reference)
		}
	}
	rooms, err := s.List(ctx, "")
	if err != nil {
		return nil, err
	}
	rooms = slices.DeleteFunc(rooms, func(r *Room) bool { return r.IsGuestRoom() || r.IsAccounts })
	switch found := naming.Matches(rooms, reference, func(r *Room) []string { return []string{r.Profile.GetName()} }); len(found) {
	case 0:
		return nil, notFound(reference)
	case 1:
		return found[0], nil
	default:
		var ids []string
		for _, r := range found {
			ids = append(ids, r.ID)
		}
		return nil, fault.Invalid("ROOM_AMBIGUOUS", "Several rooms are called %.100q. Use the id of one: %s.", reference, strings.Join(ids, ", "))
	}
}
