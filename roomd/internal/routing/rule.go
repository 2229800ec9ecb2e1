package routing

import (
	"context"

	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
)

// byRule never wakes anyone for a bot's post, since nothing here could tell when a talk is over.
func (r Router) byRule(ctx context.Context, post *pb.Item) (*pb.Routing, error) {
	room := post.GetPost().GetRoom()
	if directory.IsBot(post.GetSender().GetId()) {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_NOBODY), nil
	}
	if named := Named(withoutMentions(post), room.GetMembers()); named != nil {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_NAMED, named), nil
	}
	if room.GetRepresentative() != nil {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_REPRESENTATIVE, room.GetRepresentative()), nil
	}
	routing, latest := chosen(pb.RoutingMethod_ROUTING_METHOD_FIRST_MEMBER, room.GetMembers()[0]), int64(0)
	for _, member := range room.GetMembers() {
		spoke, err := event.LastPostBy(ctx, r.DB, room.GetId(), member.GetId(), post.GetSequence())
		if err != nil {
			return nil, err
		}
		if spoke > latest {
			routing, latest = chosen(pb.RoutingMethod_ROUTING_METHOD_LAST_SPEAKER, member), spoke
		}
	}
	return routing, nil
}
