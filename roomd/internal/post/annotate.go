package post

import (
	"context"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/routing"
)

// maxBotBytes keeps reports out of the conversation, which every member pays to read.
const maxBotBytes = 32_000

// annotate adds whom a post mentions and which client it came from, and holds a bot to its limit.
func (s Service) annotate(ctx context.Context, post *pb.Item, request *pb.SendPostRequest) (err error) {
	switch from := post.GetSender().GetId(); {
	case from == speaker.Owner:
		post.Via, err = text.Via(request.GetVia())
	case from == speaker.Scheduler:
		post.Via = "schedule"
	case len(post.GetMessage()) > maxBotBytes:
		return fault.Invalid("ROOM_MESSAGE_TOO_LARGE", "The message has %d bytes; the limit in a room is 32,000. "+
			"Save it as a shared document with write_document, and post a summary that links to it as [[kind/name]].", len(post.GetMessage()))
	default:
		profile, err := s.Rooms.Directory.Profile(ctx, from)
		if err != nil && !directory.IsRefusal(err) {
			return err
		}
		post.Via = profile.GetHarness()
	}
	post.Post.Mentions = routing.Mentioned(post)
	return err
}
