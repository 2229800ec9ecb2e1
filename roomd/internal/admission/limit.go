package admission

import (
	"context"
	"slices"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/roomd/internal/host"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/quota"
	"bellteam/roomd/internal/room"
)

const (
	maxOpenRooms = 50
	// maxMemberships is how many of one account's agents a room takes by codes.
	maxMemberships = 4
)

// NewRooms counts every room that an account makes, whatever becomes of it.
var NewRooms = quota.Rate{Name: "room", Limit: 60, Span: 24 * time.Hour, Reason: "An account can start 60 rooms a day."}

var (
	wrongCodes = quota.Rate{Name: "wrong code", Limit: 10, Span: 10 * time.Minute, Reason: "You have tried too many codes that are not valid."}
	// newTickets also bounds joining and leaving, since each join takes a ticket.
	newTickets = quota.Rate{Name: "ticket", Limit: 120, Span: time.Hour, Reason: "An account can use join codes 120 times an hour."}
	newCodes   = quota.Rate{Name: "code", Limit: 120, Span: time.Hour, Reason: "An account can issue 120 join codes an hour."}
)

// countRoom counts a room that an account is opening, or refuses it.
func countRoom(ctx context.Context, tx *changelog.Tx, r *room.Room) error {
	open, err := room.OpenedByGuests(ctx, tx, r.CreatorAccountID)
	switch {
	case err != nil:
		return err
	case len(open) >= maxOpenRooms:
		return fault.Conflict("ROOM_LIMIT",
			"You have %d rooms open, which is the limit. A room closes when its last guest leaves.", maxOpenRooms)
	case r.HostID != "":
		if err := host.CheckAllowance(open); err != nil {
			return err
		}
	}
	return NewRooms.Take(ctx, tx, r.CreatorAccountID)
}

// ownVacancy fails for an account that has all the memberships that a room allows it, unless one is stale. It then
// gives the stalest, so that agents which ended without leaving do not lock their account out.
func ownVacancy(ctx context.Context, db sqlite.Querier, roomID, accountID string) (*member.Member, error) {
	held, err := member.OfAccount(ctx, db, accountID, roomID)
	held = slices.DeleteFunc(held, func(m *member.Member) bool { return !m.IsActive() || m.ByTeam })
	if err != nil || len(held) < maxMemberships {
		return nil, err
	}
	stalest := slices.MinFunc(held, func(a, b *member.Member) int { return int(a.SeenAt - b.SeenAt) })
	if stalest.Presence() != "stale" {
		return nil, fault.Conflict("MEMBERSHIP_LIMIT",
			"You have %d seats in this room, which is the limit. Use one from bellman_rooms, or leave one.", maxMemberships)
	}
	return stalest, nil
}
