package roomapi

import (
	"context"
	"fmt"

	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
)

// consent waits for the owner before a bot changes who is in a room that it is not in itself. Whoever joins a room
// reads all of its posts, files and documents. A member needs no card, since it could pass those on anyway.
func (s Service) consent(ctx context.Context, tool string, r *room.Room, botID string) error {
	caller := rpc.PrincipalOf(ctx)
	if !caller.IsBot() || r.HasBot(caller.BotID) || r.IsArchived() {
		return nil // An archived room refuses the change in any case.
	}
	subject, err := s.Rooms.Directory.Bot(ctx, botID)
	if err != nil {
		return err
	}
	_, err = s.Cards.RequestConsent(ctx, &pb.RequestConsentRequest{Proposal: &pb.Proposal{
		Title:         tool,
		Reason:        "It is not in this room. Members read all of a room's posts, files and documents.",
		Detail:        fmt.Sprintf("room: %q\nbot: %q", r.Profile.GetName(), subject.GetName()),
		Format:        pb.DetailFormat_DETAIL_FORMAT_TEXT,
		TargetBotId:   botID,
		LeavesSandbox: true,
	}})
	return err
}
