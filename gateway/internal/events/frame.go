package events

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// Payloads gives the type of each event's data, by the event's name.
var Payloads = map[string]proto.Message{
	"ready":    new(emptypb.Empty),
	"messages": new(pb.MessagesEvent),
	"item":     new(pb.ItemEvent),
	"delta":    new(pb.Delta),
	"writing":  new(pb.Writing),
	"changed":  new(pb.ChangedEvent),
	"resync":   new(emptypb.Empty),
	"ping":     new(emptypb.Empty),
}

// A frame is one event, encoded once for every stream that gets it.
type frame struct {
	text []byte
	// id is empty for an event that leaves a stream where it stands.
	id string
}

func newFrame(name, id string, payload proto.Message) *frame {
	text := fmt.Appendf(nil, "event: %s\n", name)
	if id != "" {
		text = fmt.Appendf(text, "id: %s\n", id)
	}
	return &frame{fmt.Appendf(text, "data: %s\n\n", wire.Marshal(payload)), id}
}

// cost is roughly the memory that a frame takes while it waits.
func (f *frame) cost() int { return len(f.text) + 128 }

func readyFrame(id string) *frame  { return newFrame("ready", id, new(emptypb.Empty)) }
func resyncFrame(id string) *frame { return newFrame("resync", id, new(emptypb.Empty)) }
func pingFrame() *frame            { return newFrame("ping", "", new(emptypb.Empty)) }
func keepaliveFrame() *frame       { return &frame{text: []byte(": keepalive\n\n")} }

func messagesFrame() *frame {
	return newFrame("messages", "", &pb.MessagesEvent{At: timestamppb.Now()})
}

// changeFrame gives nil for a change that is only for other daemons.
func changeFrame(change *pb.Change, at cursor) *frame {
	switch change := change.GetChange().(type) {
	case *pb.Change_Changed:
		kind := changelog.KindName(change.Changed.GetKind())
		return newFrame("changed", at.String(), &pb.ChangedEvent{Kind: kind, Id: change.Changed.GetId()})
	case *pb.Change_BotItem:
		event := &pb.ItemEvent{Kind: "bots", Id: change.BotItem.GetBotId(), Item: change.BotItem.GetItem()}
		return newFrame("item", at.String(), event)
	case *pb.Change_RoomItem:
		event := &pb.ItemEvent{Kind: "rooms", Id: change.RoomItem.GetRoomId(), Item: change.RoomItem.GetItem()}
		return newFrame("item", at.String(), event)
	default:
		return nil
	}
}

// A cursor is a position in each log, by the daemon's name. As an event's id it reads
// "deliverd:12,roomd:7". An id from before a log existed lacks it, and so stands at its beginning.
type cursor map[string]int64

func (c cursor) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, name+":"+strconv.FormatInt(c[name], 10))
	}
	return strings.Join(parts, ",")
}

// parseCursor keeps the positions in the given logs. It gives nil for text that is no id of theirs.
func parseCursor(id string, logs Logs) cursor {
	parsed := cursor{}
	for part := range strings.SplitSeq(id, ",") {
		name, number, _ := strings.Cut(part, ":")
		position, err := strconv.ParseUint(number, 10, 63)
		if err != nil {
			return nil
		}
		if _, known := logs[name]; known {
			parsed[name] = int64(position)
		}
	}
	if len(parsed) == 0 {
		return nil
	}
	return parsed
}
