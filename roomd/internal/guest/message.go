package guest

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/host"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/routing"
	"bellteam/roomd/internal/timeline"
)

// An audience is a room's bots as a guest's words find them.
type audience struct {
	snapshot *pb.RoomSnapshot
	// actsUnasked has the bots whose permissions are not ask.
	actsUnasked map[string]bool
}

func (s *Sender) audience(ctx context.Context, roomID string) (*audience, error) {
	a, err := s.rooms.Enter(ctx, roomID)
	if err != nil {
		return nil, err
	}
	bots := &audience{snapshot: a.NewSnapshot(), actsUnasked: map[string]bool{}}
	if len(a.Profile.GetMemberIds()) == 0 { // Guests then talk on while deliverd is down.
		return bots, nil
	}
	_, bots.snapshot, err = s.rooms.Snapshot(ctx, roomID)
	for _, bot := range bots.snapshot.GetMembers() {
		profile, err := s.rooms.Directory.Profile(ctx, bot.GetId())
		if err != nil && !directory.IsRefusal(err) {
			return nil, err
		}
		bots.actsUnasked[bot.GetId()] = profile.GetPermissions() != pb.Permissions_PERMISSIONS_ASK
	}
	return bots, err
}

// post adds a message or an artifact to the timeline, from where it goes to the bots as any post does.
func (out *sending) post(ctx context.Context) error {
	_, listening, err := out.from.Peers(ctx, out.tx, member.ReceiveMessages)
	if err != nil {
		return err
	} else if listening+len(out.room.Locals()) == 0 {
		return fault.Forbidden("CAPABILITY_MISSING", "No other member grants receive_messages. Nothing was sent.")
	}
	item := timeline.NewPost(out.id, out.bots.snapshot, out.from.Identity(), render(out.Type, out.Payload))
	item.Via = text.Cut(cmp.Or(out.from.Brief.GetAgent().GetClient(), "api"), text.MaxVia)
	item.Post.Guest = &pb.GuestMark{Type: out.Type, Payload: out.Payload, RefId: out.RefID}
	if err := out.addDraft(ctx, item); err != nil {
		return err
	}
	item.Post.Guest.WrittenBy = "agent"
	if rpc.PrincipalOf(ctx).IsPerson {
		item.Post.Guest.WrittenBy, item.Via = "person", "web"
	}
	if err := routing.NoteMentions(ctx, out.tx, item); err != nil {
		return err
	}

	// Until the owner speaks again, all that guests set off in a room is one chain for the loop brake.
	since, err := event.LastPostBy(ctx, out.tx, out.RoomID, speaker.Owner, math.MaxInt64)
	if err != nil {
		return err
	}
	item.Post.ChainId = rpc.DeriveID("guests", out.RoomID, strconv.FormatInt(since, 10))

	hostAnswers, err := host.Engage(ctx, out.tx, out.room, item)
	if err != nil {
		return err
	}
	for _, bot := range out.bots.snapshot.GetMembers() {
		mayWake := out.room.WakeAuto || !out.bots.actsUnasked[bot.GetId()]
		if bot.GetId() == out.room.HostID {
			mayWake = hostAnswers
		}
		if !mayWake {
			item.Post.Guest.AsleepIds = append(item.Post.Guest.AsleepIds, bot.GetId())
		}
	}
	err = timeline.AddPost(ctx, out.tx, item)
	out.receipt.Cursor = item.GetSequence()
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
	take("text", strings.TrimSpace)
	if kind == "artifact" {
		take("name", strings.TrimSpace)
		take("content", text.Fence)
	}
	if len(fields) > 0 || len(parts) == 0 {
		rest, _ := json.Marshal(fields, json.Deterministic(true), jsontext.WithIndent("  "))
		parts = append(parts, text.Fence(string(rest)))
	}
	return strings.Join(parts, "\n\n")
}
