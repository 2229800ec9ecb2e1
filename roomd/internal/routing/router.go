// Package routing chooses who answers a post: its targets, else the member that it replies to, else Jev
// where it is switched on, else a fixed rule.
package routing

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/jev"
	"bellteam/internal/settings"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
)

// Router chooses responders.
type Router struct {
	DB       sqlite.Querier
	Settings settings.File
	Jev      jev.Client
}

// Route decides for a stored post. That no choice could be made is a result too; an error means that
// it is worth trying again.
func (r Router) Route(ctx context.Context, post *pb.Item) (*pb.Routing, error) {
	if targets := post.GetPost().GetTargets(); len(targets) > 0 {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_TARGETS, targets...), nil
	}
	// A guest's post may leave some members asleep.
	asleep := post.GetPost().GetGuest().GetAsleepIds()
	if len(post.GetPost().GetRoom().GetMembers()) == len(asleep) {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_NOBODY), nil
	}
	if author := repliedTo(post); author != nil && firstNamed(post) == nil {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_REPLIED_TO, author), nil
	}
	routing, err := r.choose(ctx, post)
	if directory.IsRefusal(err) {
		failure := fault.From(err)
		return &pb.Routing{
			Status: pb.RoutingStatus_ROUTING_STATUS_FAILED, Method: pb.RoutingMethod_ROUTING_METHOD_JEV,
			Error: failure.Code, ErrorMessage: failure.Message,
		}, nil
	} else if err != nil {
		return nil, err
	}
	routing.Responders = slices.DeleteFunc(routing.Responders, func(id string) bool { return slices.Contains(asleep, id) })
	return routing, nil
}

// repliedTo gives the member whose words a post replies to, or nil.
func repliedTo(post *pb.Item) *pb.Identity {
	for _, member := range post.GetPost().GetRoom().GetMembers() {
		if quote := post.GetQuote(); !quote.GetForwarded() && quote.GetSender().GetId() == member.GetId() {
			return member
		}
	}
	return nil
}

// choose reads the setting for each post, so that a change holds from the very next one.
func (r Router) choose(ctx context.Context, post *pb.Item) (*pb.Routing, error) {
	feature, err := r.Settings.Get(settings.Routing)
	switch {
	case err != nil:
		return nil, err
	case feature.Enabled:
		return r.byJev(ctx, feature.Values[settings.RoutingKey], post)
	default:
		return r.byRule(ctx, post)
	}
}

func chosen(method pb.RoutingMethod, responders ...*pb.Identity) *pb.Routing {
	routing := &pb.Routing{Status: pb.RoutingStatus_ROUTING_STATUS_READY, Method: method}
	for _, responder := range responders {
		routing.Responders = append(routing.Responders, responder.GetId())
	}
	return routing
}

// byRule never wakes anyone for a bot's post, since nothing here could tell when a talk is over.
func (r Router) byRule(ctx context.Context, post *pb.Item) (*pb.Routing, error) {
	room := post.GetPost().GetRoom()
	if directory.IsBot(post.GetSender().GetId()) {
		return chosen(pb.RoutingMethod_ROUTING_METHOD_NOBODY), nil
	}
	if named := firstNamed(post); named != nil {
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
