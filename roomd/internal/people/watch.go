package people

import (
	"context"
	"slices"

	"google.golang.org/grpc"

	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/member"
)

// roomChanges names the kinds of change whose id is a room's.
var roomChanges = map[pb.ChangeKind]string{
	pb.ChangeKind_CHANGE_KIND_ROOMS:     "rooms",
	pb.ChangeKind_CHANGE_KIND_GUESTS:    "guests",
	pb.ChangeKind_CHANGE_KIND_SURFACE:   "surface",
	pb.ChangeKind_CHANGE_KIND_DOCUMENTS: "documents",
}

// A watch is one account's following of the change log.
type watch struct {
	Service
	accountID string
	// reads says whether the account reads a room, for each room that has come up.
	reads map[string]bool
}

func (s Service) WatchConversations(
	_ *gp.WatchConversationsRequest, stream grpc.ServerStreamingServer[gp.WatchConversationsResponse],
) error {
	ctx := stream.Context()
	w := &watch{Service: s, reads: map[string]bool{}}
	return s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
		news, err := w.hear(ctx, seen)
		if err != nil || news == nil {
			return err
		}
		return stream.Send(news)
	})
}

// hear gives what the account is to be told of a change, or nil.
func (w *watch) hear(ctx context.Context, seen *pb.WatchResponse) (*gp.WatchConversationsResponse, error) {
	changed := seen.GetChange().GetChanged()
	switch kind := changed.GetKind(); {
	case seen.GetStart() != nil:
		return new(gp.WatchConversationsResponse), w.start(ctx)
	case kind == account.ChangeKind:
		_, err := account.Caller(ctx, w.Log)
		return nil, err
	case kind == pb.ChangeKind_CHANGE_KIND_TEAMS:
		return &gp.WatchConversationsResponse{Kind: "teams"}, nil
	case roomChanges[kind] == "" || changed.GetId() == "":
		return nil, nil
	}
	roomID := changed.GetId()
	read, isKnown := w.reads[roomID]
	if !isKnown || changed.GetKind() == member.ChangeKind {
		memberships, err := member.OfAccount(ctx, w.Log, w.accountID, roomID)
		if err != nil {
			return nil, err
		}
		w.reads[roomID] = slices.ContainsFunc(memberships, func(m *member.Member) bool { return !m.IsCutOff() })
	}
	// One who has just lost the room is told of that change, and of no later one.
	if !read && !w.reads[roomID] {
		return nil, nil
	}
	return &gp.WatchConversationsResponse{Kind: roomChanges[changed.GetKind()], Id: roomID}, nil
}

func (w *watch) start(ctx context.Context) error {
	caller, err := account.Caller(ctx, w.Log)
	if err != nil {
		return err
	}
	w.accountID = caller.GetId()
	memberships, err := member.OfAccount(ctx, w.Log, w.accountID, "")
	for _, m := range memberships {
		w.reads[m.RoomID] = w.reads[m.RoomID] || !m.IsCutOff()
	}
	return err
}
