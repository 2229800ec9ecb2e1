package document

import (
	"cmp"
	"context"
	"errors"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/manifest"
	"bellteam/roomd/internal/room"
)

// errNoMembership is the same for a room that is not there, so that an account finds out nothing of other rooms.
var errNoMembership = fault.NotFound(room.CodeNotFound, "You have no seat in such a room.")

// Members is the Authorizer that goes by a room's members. Each active one reads. The owner and the bots write, and so
// does an account that may write on the room's surface.
type Members struct {
	rooms *room.Store
}

func NewMembers(rooms *room.Store) *Members { return &Members{rooms: rooms} }

// enter keeps only the caller's active memberships.
func (m *Members) enter(ctx context.Context, roomID string) (*room.Access, error) {
	a, err := m.rooms.Enter(ctx, roomID)
	_, isFault := fault.As(err)
	switch {
	case isFault && rpc.PrincipalOf(ctx).Kind == rpc.KindAccount && !errors.Is(err, account.ErrKeyInvalid):
		return nil, errNoMembership
	case err != nil:
		return nil, err
	case len(a.Active()) == 0:
		return nil, errNoMembership
	}
	a.Memberships = a.Active()
	return a, nil
}

// Reader admits a member from when it joined, unless it may read the room's past.
func (m *Members) Reader(ctx context.Context, roomID string) (since time.Time, err error) {
	a, err := m.enter(ctx, roomID)
	if err == nil && a.Widest().Range.After > 0 {
		since = time.UnixMilli(a.Widest().JoinedAt)
	}
	return since, err
}

// Author gives the caller's newest membership that may write.
func (m *Members) Author(ctx context.Context, roomID string) (*pb.Identity, error) {
	a, err := m.enter(ctx, roomID)
	if err != nil {
		return nil, err
	}
	if a.AccountID == "" {
		author, err := m.rooms.Directory.Caller(ctx)
		return author, cmp.Or(a.RequireUnarchived(), err)
	}
	for _, membership := range a.Memberships {
		if _, err = a.Actor(membership.ID, manifest.WriteSurface); err == nil {
			// The save is counted as it is stored. This spares the merge of one that would be refused.
			return membership.Identity(), saves.Check(ctx, m.rooms.Log, a.AccountID, 1)
		}
	}
	return nil, err
}

func (m *Members) Rooms(ctx context.Context) (rooms []*pb.DocumentRoom, err error) {
	joined, err := m.rooms.ListJoined(ctx)
	for _, r := range joined {
		rooms = append(rooms, &pb.DocumentRoom{Id: r.ID, Name: r.Profile.GetName(), Archived: r.IsArchived()})
	}
	return rooms, err
}
