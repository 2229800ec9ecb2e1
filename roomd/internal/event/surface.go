package event

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

// TypeSurface is the type of a write to the work surface.
const TypeSurface = "surface"

// AddSurfaceVersion appends a write to the work surface. version is given the event's cursor.
func AddSurfaceVersion(ctx context.Context, tx *changelog.Tx, roomID string, version func(cursor int64) *pb.SurfaceVersion) error {
	end, err := End(ctx, tx, roomID)
	if err != nil {
		return err
	}
	body := version(end + 1)
	_, err = add(ctx, tx, roomID, entry{id: uuid.NewString(), kind: TypeSurface, senderID: body.GetSender().GetMemberId(), body: body})
	tx.Changed(pb.ChangeKind_CHANGE_KIND_SURFACE, roomID)
	return err
}

func showSurfaceVersion(body []byte) (*gp.Event, error) {
	version := new(pb.SurfaceVersion)
	err := proto.Unmarshal(body, version)
	var payload proto.Message = version.GetItem()
	if version.GetRemoved() {
		payload = &pb.SurfaceWrite{Key: version.GetItem().GetKey(), Remove: true}
	}
	from := &gp.Sender{MemberId: version.GetSender().GetMemberId(), Label: version.GetSender().GetLabel()}
	return &gp.Event{Type: TypeSurface, From: from, Payload: wire.JSON(payload), Ambient: true, Repeats: version.GetWritten()}, err
}
