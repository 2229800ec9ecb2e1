package post

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/go-json-experiment/json"

	"bellteam/internal/content/cardview"
	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/timeline"
)

// The keys of a post's states. Those of a member end in its id.
const (
	routingKey  = "routing"
	deliveryKey = "delivery to "
	replyKey    = "reply of "
)

// logged is a line of a room's log in the original: a post, or the status of its routing or of one delivery.
type logged struct {
	importer.Message
	ID     string            `json:"id"`
	Kind   string            `json:"kind"`
	Sender importer.Identity `json:"sender"`
	Room   struct {
		Name           string              `json:"name"`
		Purpose        string              `json:"purpose"`
		Representative *importer.Identity  `json:"representative"`
		Members        []importer.Identity `json:"members"`
	} `json:"room"`
	Targets    []importer.Identity `json:"targets"`
	Schedule   *importer.Identity  `json:"schedule"`
	ResponseTo string              `json:"responseTo"`
	Routing    *loggedRouting      `json:"routing"`
	Deliveries []struct {
		Target   string `json:"target"`
		Delivery string `json:"delivery"`
	} `json:"deliveries"`

	MessageID string `json:"message_id"`
}

type loggedRouting struct {
	Status     string   `json:"status"`
	Responders []string `json:"responders"`
	Error      string   `json:"error"`
}

type logReader struct {
	*importer.Import
	history *importer.History
	roomID  string
}

// Import builds a room's log from the original's, and from the room's cards.
func Import(ctx context.Context, im *importer.Import, log *changelog.Log, roomID string) error {
	name := path.Join(importer.Rooms, roomID, "messages.jsonl")
	history, err := im.NewHistory(name)
	if err != nil {
		return err
	}
	defer history.Close()
	if err := importer.ReadLog(ctx, im, name, logReader{im, history, roomID}.read); err != nil {
		return err
	}
	for _, card := range im.Cards(roomID) {
		if err := history.Add(card.Place, roomID, cardview.Item(card.Card)); err != nil {
			return err
		}
	}
	return history.Save(ctx, log, saveImported)
}

func (i logReader) read(at importer.Place, record *logged) error {
	switch record.Schema {
	case "bellteam.room-delivery-status.v1":
		return i.history.Set(at, record.MessageID, deliveryKey+record.Target, record.Delivery)
	case "bellteam.room-routing-status.v1":
		routing, err := json.Marshal(record.Routing)
		return cmp.Or(err, i.history.Set(at, record.MessageID, routingKey, string(routing)))
	case timeline.PostSchema, "":
		return i.readPost(at, record)
	}
	i.Skip(at, fmt.Sprintf("the schema %.80q is unknown", record.Schema))
	return nil
}

func (i logReader) readPost(at importer.Place, record *logged) error {
	item := i.Item(at, record.ID, &record.Message)
	if importer.IsBlank(item) {
		i.SkipAlike(at, "the post is empty")
		return nil
	}
	post := &pb.Post{
		Schema: timeline.PostSchema, ChainId: record.ID, ResponseTo: record.ResponseTo, Targets: i.identifyAll(record.Targets),
		Room: &pb.RoomSnapshot{
			Id: i.roomID, Name: record.Room.Name, Purpose: record.Room.Purpose, Members: i.identifyAll(record.Room.Members),
			Listeners: room.CatchUp, Owner: &pb.Identity{Id: speaker.Owner, Name: "Owner"},
		},
		Routing: record.Routing.outcome(),
	}
	if record.Room.Representative != nil {
		post.Room.Representative = i.Identify(*record.Room.Representative)
	}
	if record.Schedule != nil {
		post.Schedule = &pb.ScheduleMark{Id: record.Schedule.ID, Name: record.Schedule.Name}
	}
	if record.Kind == "schedule" {
		item.Kind = pb.ItemKind_ITEM_KIND_SCHEDULE
	}
	for _, logged := range record.Deliveries {
		member := &pb.MemberDelivery{Target: logged.Target}
		settle(member, logged.Delivery)
		post.Deliveries = append(post.Deliveries, member)
	}
	record.Sender.ID = cmp.Or(record.Sender.ID, "unknown")
	item.Sender, item.Post = i.Identify(record.Sender), post
	if record.ResponseTo != "" {
		if err := i.history.Set(importer.Place{}, record.ResponseTo, replyKey+record.Sender.ID, record.ID); err != nil {
			return err
		}
	}
	return i.history.Add(at, i.roomID, item)
}

func (i logReader) identifyAll(people []importer.Identity) (identities []*pb.Identity) {
	for _, who := range people {
		identities = append(identities, i.Identify(who))
	}
	return identities
}

// outcome ends a routing. One that was pending has failed: to go on with it would wake bots for an old post.
func (r *loggedRouting) outcome() *pb.Routing {
	switch {
	case r == nil:
		return &pb.Routing{Status: pb.RoutingStatus_ROUTING_STATUS_READY}
	case r.Status == "ready":
		return &pb.Routing{Status: pb.RoutingStatus_ROUTING_STATUS_READY, Responders: r.Responders}
	}
	return &pb.Routing{
		Status: pb.RoutingStatus_ROUTING_STATUS_FAILED, Error: cmp.Or(r.Error, "ROOM_ROUTING_FAILED"),
		ErrorMessage: "No responder had been chosen at the import.",
	}
}

func saveImported(ctx context.Context, tx *changelog.Tx, roomID string, item *pb.Item, states importer.States) (bool, error) {
	if encoded := states[routingKey]; encoded != "" && item.GetPost() != nil {
		var routing *loggedRouting
		if err := json.Unmarshal([]byte(encoded), &routing); err != nil {
			return false, err
		}
		item.Post.Routing = routing.outcome()
	}
	routing := item.GetPost().GetRouting()
	for _, member := range item.GetPost().GetDeliveries() {
		if state, isLogged := states[deliveryKey+member.GetTarget()]; isLogged {
			settle(member, state)
		} else if member.GetReason() != "" && routing.GetError() != "" { // Nothing was sent.
			member.Reason, member.ReasonMessage = "ROOM_ROUTING_FAILED", routing.GetErrorMessage()
		}
		member.ReplyId = states[replyKey+member.GetTarget()]
	}
	return timeline.Import(ctx, tx, roomID, item)
}

func settle(member *pb.MemberDelivery, logged string) {
	state, reason := importer.Outcome(logged)
	member.Delivery, member.Reason, member.ReasonMessage = state, reason.GetCode(), reason.GetMessage()
}
