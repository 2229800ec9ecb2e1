package guest

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/host"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/post"
	"bellteam/roomd/internal/resident"
	"bellteam/roomd/internal/routing"
)

// An audience is a room's bots as a guest's words find them.
type audience struct {
	room *pb.RoomSnapshot
	// careless has those that act without asking.
	careless map[string]bool
}

func (s *Service) audience(ctx context.Context, v venue) (*audience, error) {
	bots := &audience{room: &pb.RoomSnapshot{Id: v.RoomID, Name: v.room.GetProfile().GetName()}, careless: map[string]bool{}}
	if len(v.room.GetProfile().GetMemberIds()) == 0 {
		return bots, nil
	}
	var err error
	_, bots.room, err = s.Rooms.Snapshot(ctx, v.RoomID)
	for _, bot := range bots.room.GetMembers() {
		profile, err := s.Rooms.Residents.Profile(ctx, bot.GetId())
		if err != nil && !resident.IsRefusal(err) {
			return nil, err
		}
		bots.careless[bot.GetId()] = profile.GetPermissions() != pb.Permissions_PERMISSIONS_ASK
	}
	return bots, err
}

// post adds a message or an artifact to the timeline, from where it goes to the bots as any post does.
func (out *sending) post(ctx context.Context) error {
	_, listening, err := out.from.Peers(ctx, out.tx, member.ReceiveMessages)
	if err != nil {
		return err
	} else if listening+out.countResidents() == 0 {
		return fault.Forbidden("CAPABILITY_MISSING", "No other member grants receive_messages. Nothing was sent.")
	}
	item := post.New(out.id, out.bots.room, &pb.Identity{Id: out.from.ID, Name: out.from.Label}, render(out.GetType(), out.GetPayload()))
	item.Post.Guest = &pb.GuestMark{Type: out.GetType(), Payload: out.GetPayload(), RefId: out.GetRefId()}
	item.Post.Mentions, item.Via = routing.Mentioned(item), text.Cut(cmp.Or(out.from.Brief.GetAgent().GetClient(), "api"), text.MaxVia)
	// Until the owner speaks again, all that guests set off in a room is one chain for the loop brake.
	since, err := event.LastSpoke(ctx, out.tx, &pb.Item{Post: item.GetPost(), Sequence: 1 << 62}, resident.OwnerID)
	if err != nil {
		return err
	}
	item.Post.ChainId = rpc.DeriveID("guests", out.RoomID, strconv.FormatInt(since, 10))
	hostAnswers, err := host.Engage(ctx, out.tx, out.Charter, item)
	if err != nil {
		return err
	}
	for _, bot := range out.bots.room.GetMembers() {
		if id := bot.GetId(); id == out.HostID && !hostAnswers || id != out.HostID && out.bots.careless[id] && !out.WakeAuto {
			item.Post.Guest.AsleepIds = append(item.Post.Guest.AsleepIds, id)
		}
	}
	err = event.AddPost(ctx, out.tx, item)
	out.result.Cursor = item.GetSequence()
	return err
}

// render gives a payload as the owner and the bots read it: its text, and then whatever else it has.
func render(kind string, payload *pb.Json) string {
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(payload.GetText(), &fields) // It is an object.
	var parts []string
	take := func(key string, show func(string) string) {
		if value := field(payload, key); strings.TrimSpace(value) != "" {
			parts = append(parts, show(value))
			delete(fields, key)
		}
	}
	if take("text", strings.TrimSpace); kind == "artifact" {
		take("name", strings.TrimSpace)
		take("content", text.Fence)
	}
	if len(fields) > 0 || len(parts) == 0 {
		rest, _ := json.Marshal(fields, json.Deterministic(true), jsontext.WithIndent("  "))
		parts = append(parts, text.Fence(string(rest)))
	}
	return strings.Join(parts, "\n\n")
}
