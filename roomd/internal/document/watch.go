package document

import (
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
)

// WatchDocuments tells a mirror on another machine when to look again.
func (s Service) WatchDocuments(_ *pb.WatchDocumentsRequest, stream grpc.ServerStreamingServer[pb.WatchDocumentsResponse]) error {
	ctx := stream.Context()
	concerns := []pb.ChangeKind{ChangeKind, event.ChangeKind, member.ChangeKind, account.ChangeKind}
	var sent *pb.WatchDocumentsResponse
	return s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
		if seen.GetStart() == nil && !slices.Contains(concerns, seen.GetChange().GetChanged().GetKind()) {
			return nil
		}
		rooms, err := s.Rooms(ctx)
		if err != nil {
			return err
		}
		for _, room := range rooms {
			if room.Revision, err = s.Revision(ctx, room.GetId()); err != nil {
				return err
			}
		}
		if now := (&pb.WatchDocumentsResponse{Rooms: rooms}); sent == nil || !proto.Equal(now, sent) {
			sent = now
			return stream.Send(now)
		}
		return nil
	})
}
