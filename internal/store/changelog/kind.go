package changelog

import (
	"strings"

	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// KindName gives a kind as the event stream writes it, such as "user-rules".
func KindName(kind pb.ChangeKind) string { return strings.ReplaceAll(wire.Name(kind), "_", "-") }

// upgrade converts the kind of a change that v0.1 stored by name.
func upgrade(changed *pb.Changed) {
	if name := changed.GetKindName(); name != "" {
		changed.Kind, changed.KindName = wire.Parse[pb.ChangeKind](strings.ReplaceAll(name, "-", "_")), ""
	}
}

func kindOf(change *pb.Change) pb.ChangeKind {
	switch {
	case change.GetAlert() != nil:
		return pb.ChangeKind_CHANGE_KIND_ALERTS
	case change.GetDelivery().GetRoomId() != "":
		return pb.ChangeKind_CHANGE_KIND_ROOM_DELIVERIES
	}
	return change.GetChanged().GetKind()
}
