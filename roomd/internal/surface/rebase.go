package surface

import (
	"context"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/merge"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// rebase works into a write what others have written since its base, and gives whose words the result counts as.
func (e *edit) rebase(ctx context.Context, w *pb.SurfaceWrite) (author *pb.SurfaceAuthor, err error) {
	if w.Base == nil {
		return e.Author, nil
	}
	base, err := versionAt(ctx, e.tx, e.roomID, w.GetKey(), w.GetBase())
	if err != nil {
		return nil, err
	}
	old := e.board[w.GetKey()]
	switch {
	case base == nil || !sees(e.Sight, base):
		return nil, fault.NotFound("SURFACE_VERSION_NOT_FOUND",
			"base must be the item's cursor as you read it, and %s has no version at %d.", w.GetKey(), w.GetBase())
	case old.GetItem().GetKind() != base.GetItem().GetKind() && w.GetOverrule():
		return e.Author, nil
	case old.GetItem().GetKind() != base.GetItem().GetKind():
		return nil, merge.Conflict("It has been removed, or replaced by another kind of item.")
	}
	current, err := versionAt(ctx, e.tx, e.roomID, w.GetKey(), old.GetItem().GetCursor())
	if err != nil {
		return nil, err
	}
	sent := proto.CloneOf(w)
	err = merge.Fields(w, writeOf(current), writeOf(base), w.GetOverrule(), "title", "body", "ends", "blob", "shape", "locked")
	if err != nil {
		return nil, err
	}
	// The writer has not read what was merged in, so a guest's words must not come to pass for the writer's.
	if !proto.Equal(w, sent) && untrusted.IsGuest(current.GetBy().GetMemberId()) && !untrusted.IsGuest(e.Author.GetMemberId()) {
		return current.GetBy(), tidy(w)
	}
	return e.Author, tidy(w)
}

// writeOf gives a version's content as a write has it.
func writeOf(version *pb.SurfaceVersion) *pb.SurfaceWrite {
	item := version.GetItem()
	w := &pb.SurfaceWrite{
		Title: item.GetTitle(), Body: item.GetBody(), Ends: item.GetEnds(), Shape: item.GetShape(), Locked: item.Locked,
	}
	if item.GetBlob() != nil {
		w.Blob = &pb.BlobRef{Id: item.GetBlob().GetId()}
	}
	return w
}
