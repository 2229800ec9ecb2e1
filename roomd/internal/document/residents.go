package document

import (
	"context"
	"time"

	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
)

// Residents is the Doorman for the owner and the bots.
type Residents struct{ Store *room.Store }

func (r Residents) admit(ctx context.Context, roomID string) (*pb.Room, error) {
	found, err := r.Store.Get(ctx, roomID)
	if err != nil {
		return nil, err
	}
	return found, room.RequireMember(ctx, found)
}

// Reader admits a member.
func (r Residents) Reader(ctx context.Context, roomID string) (time.Time, error) {
	_, err := r.admit(ctx, roomID)
	return time.Time{}, err
}

// Author admits a member to a room that is not archived.
func (r Residents) Author(ctx context.Context, roomID string) (*pb.Identity, error) {
	found, err := r.admit(ctx, roomID)
	if err == nil {
		err = room.RequireWritable(found)
	}
	switch caller := rpc.PrincipalOf(ctx); {
	case err != nil:
		return nil, err
	case caller.IsBot():
		return r.Store.Residents.Bot(ctx, caller.BotID)
	default:
		return r.Store.Residents.Owner(ctx)
	}
}

// Rooms lists those that the caller is in.
func (r Residents) Rooms(ctx context.Context) (rooms []*pb.DocumentRoom, err error) {
	all, err := r.Store.List(ctx)
	for _, listed := range all {
		if room.RequireMember(ctx, listed) == nil {
			rooms = append(rooms, brief(listed))
		}
	}
	return rooms, err
}

func brief(r *pb.Room) *pb.DocumentRoom {
	return &pb.DocumentRoom{Id: r.GetId(), Name: r.GetProfile().GetName(), Archived: room.IsArchived(r)}
}
