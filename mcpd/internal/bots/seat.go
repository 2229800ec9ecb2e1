package bots

import (
	"bellteam/mcpd/internal/tool"
	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) seatTools() []tool.Tool {
	return []tool.Tool{
		tool.Call("start_seat", pb.NewRoomSeatServiceClient(t.Roomd).CoverRooms).
			Doc("Run a second you for these rooms, with its own conversation and folder.").
			Required("roomIds", "").
			Optional("message", "Its first task").
			ForSelf(),
		tool.Call("stop_seat", pb.NewExtraSeatServiceClient(t.Deliverd).StopExtraSeat).
			Doc("Stop an extra seat after its turn.").
			Optional("seatId", "This one unless given").
			ForSelf(),
	}
}
