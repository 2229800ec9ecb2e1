package fanout

import (
	"context"
	"slices"

	"bellteam/internal/content/text"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
)

// maxMentionText is little, since the post itself comes too, unless the backlog has outgrown it.
const maxMentionText = 300

// noteMention leaves a member whom a post mentions a note for its next delivery.
func (o *Outbox) noteMention(ctx context.Context, p parcel, post *pb.Item) error {
	if !slices.Contains(post.GetPost().GetMentions(), p.botID) {
		return nil
	}
	note := o.envelope(post, catchUp)
	note.Text, note.ImagePaths = text.Cut(note.GetText(), maxMentionText), nil
	note.Labels = append(note.Labels, &pb.Label{Name: "signal", Value: "You were mentioned in this post."})
	_, err := o.Deliveries.AddContext(ctx, &pb.AddContextRequest{
		Id: rpc.DeriveID("mention", p.postID, p.botID), BotId: p.botID, RoomId: p.roomID, Envelope: note,
	})
	if directory.IsRefusal(err) { // The post meets the same refusal, and shows it.
		return nil
	}
	return err
}
