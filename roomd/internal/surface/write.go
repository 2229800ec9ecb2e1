package surface

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	rp "bellteam/proto/bellteam/room/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
)

const (
	maxItems, maxFrames, maxBatch = 1000, 100, 100

	codeFull = "SURFACE_FULL"
)

// Writer is a member that writes.
type Writer struct {
	Author *pb.SurfaceAuthor
	// Sight is the part of the log whose items it may build on, move, replace or remove.
	Sight event.Range
	// ApprovedBy is set where Author only proposed the write.
	ApprovedBy *pb.SurfaceAuthor
}

// AuthorOf names a member as the surface does.
func AuthorOf(who *pb.Identity) *pb.SurfaceAuthor {
	return &pb.SurfaceAuthor{MemberId: who.GetId(), Label: who.GetName()}
}

// Write applies writes in order, and gives the cursor of the last change. After a fault the
// transaction must be given up.
func Write(ctx context.Context, tx *changelog.Tx, roomID string, writer Writer, writes []*pb.SurfaceWrite) (int64, error) {
	if len(writes) == 0 || len(writes) > maxBatch {
		return 0, invalid("items must hold 1 to %d writes.", maxBatch)
	}
	e := edit{Writer: writer, tx: tx, roomID: roomID, now: timestamppb.Now(), named: map[string]bool{}}
	for _, w := range writes {
		switch {
		case e.named[w.GetKey()]:
			return 0, invalid("items has the key %.100q twice.", w.GetKey())
		case w.Restore != nil && len(writes) > 1:
			return 0, invalid("Send a restore by itself.")
		}
		e.named[w.GetKey()] = true
	}
	err := tx.QueryRowContext(ctx, `SELECT coalesce(max(cursor), 0) FROM surface_versions INDEXED BY surface_by_request
		WHERE request = ? AND request != '' AND room_id = ?`, rpc.RequestID(ctx), roomID).Scan(&e.last)
	if err != nil || e.last != 0 {
		return e.last, err
	}
	if e.board, err = loadBoard(ctx, tx, roomID); err != nil {
		return 0, err
	}
	for _, w := range writes {
		err := e.apply(ctx, w)
		if refusal, ok := fault.As(err); ok && len(writes) > 1 {
			refusal.Message = text.Cut(w.GetKey(), 40) + ": " + refusal.Message + " Nothing was written."
			return 0, refusal
		} else if err != nil {
			return 0, err
		}
	}
	return e.last, nil
}

// An edit is one call of Write.
type edit struct {
	Writer
	tx     *changelog.Tx
	roomID string
	now    *timestamppb.Timestamp
	// named has the keys of its writes.
	named map[string]bool
	board board
	last  int64
}

func (e *edit) apply(ctx context.Context, w *pb.SurfaceWrite) error {
	if err := tidy(w); err != nil {
		return err
	}
	old := e.board[w.GetKey()]
	switch {
	case old != nil && !sees(e.Sight, old):
		return fault.Conflict("SURFACE_KEY_TAKEN", "The key %s was in use before you joined. Choose another.", w.GetKey())
	case w.Restore != nil:
		return e.restore(ctx, w.GetKey(), w.GetRestore())
	case w.GetKind() != "":
		return e.replace(ctx, w)
	case old == nil:
		return fault.NotFound("SURFACE_ITEM_NOT_FOUND", "The surface has no item %s.", w.GetKey())
	case w.GetRemove():
		item := &pb.SurfaceItem{
			Key: w.GetKey(), Kind: old.GetItem().GetKind(), Title: old.GetItem().GetTitle(), ApprovedBy: e.ApprovedBy,
		}
		return e.save(ctx, &pb.SurfaceVersion{Item: item, Removed: true, By: e.Author, Written: old.GetWritten()})
	}
	return e.move(ctx, old, w)
}

func (e *edit) replace(ctx context.Context, w *pb.SurfaceWrite) error {
	author, err := e.rebase(ctx, w)
	if err != nil {
		return err
	}
	item := &pb.SurfaceItem{
		Key: w.GetKey(), Kind: w.GetKind(), Title: w.GetTitle(), Body: w.GetBody(),
		Ends: w.GetEnds(), Shape: w.GetShape(), ApprovedBy: e.ApprovedBy,
	}
	if w.GetKind() == kindFrame {
		item.Locked = new(w.Locked == nil || w.GetLocked())
	}
	if w.GetBlob() != nil {
		if item.Blob, err = placeBlob(ctx, e.tx, e.roomID, w.GetBlob().GetId(), w.GetKind()); err != nil {
			return err
		}
	}
	if w.GetKind() != kindConnector {
		if item.Placement, err = e.place(w); err != nil {
			return err
		}
	}
	return e.put(ctx, &pb.SurfaceVersion{Item: item, By: author})
}

func (e *edit) restore(ctx context.Context, key string, cursor int64) error {
	version, err := versionAt(ctx, e.tx, e.roomID, key, cursor)
	if err != nil {
		return err
	}
	if version == nil || version.GetRemoved() || !sees(e.Sight, version) {
		return fault.NotFound("SURFACE_VERSION_NOT_FOUND", "No version of %s was written at cursor %d.", key, cursor)
	}
	if file := version.GetItem().GetBlob(); file != nil {
		if _, err := findBlob(ctx, e.tx, e.roomID, file.GetId()); err != nil {
			return err
		}
	}
	version.Item.ApprovedBy, version.Written = cmp.Or(e.ApprovedBy, e.Author), 0
	return e.put(ctx, version)
}

// move keeps the item's author: to drag a guest's card must not make its words the owner's.
func (e *edit) move(ctx context.Context, old *pb.SurfaceVersion, w *pb.SurfaceWrite) error {
	if kind := old.GetItem().GetKind(); kind == kindConnector || (w.Frame != nil && (kind == kindFrame || kind == kindShape)) {
		return invalid("A %s cannot be placed in that way.", kind)
	}
	to, err := e.place(w)
	if err != nil {
		return err
	}
	from := old.GetItem().GetPlacement()
	version, err := e.whole(ctx, old, &pb.Placement{X: to.X, Y: to.Y, W: cmp.Or(to.W, from.W), H: cmp.Or(to.H, from.H)})
	if err != nil {
		return err
	}
	return e.put(ctx, version)
}

// whole gives an item with its body, at another placement.
func (e *edit) whole(ctx context.Context, outline *pb.SurfaceVersion, at *pb.Placement) (*pb.SurfaceVersion, error) {
	version, err := versionAt(ctx, e.tx, e.roomID, outline.GetItem().GetKey(), outline.GetItem().GetCursor())
	if err == nil {
		version.Item.Placement = at
	}
	return version, err
}

func (e *edit) place(w *pb.SurfaceWrite) (*pb.Placement, error) {
	old := e.board[w.GetKey()].GetItem()
	switch {
	case w.GetPlacement() != nil:
		return w.GetPlacement(), nil
	case w.Frame == nil && old != nil && isCard(old):
		return old.GetPlacement(), nil
	case w.Frame == nil:
		return freeSlot(openGrid, append(e.board.cards(), e.board.frames()...), w.GetKey()), nil
	}
	frame, err := e.board.within(e.Sight).frame(int(w.GetFrame()))
	if err != nil {
		return nil, err
	}
	slot := freeSlot(gridOf(areaOf(frame)), e.board.cards(), w.GetKey())
	if slot == nil {
		return nil, fault.Conflict(codeFull, "Frame %d has no free slot. Make it larger, or give a placement.", w.GetFrame())
	}
	return slot, nil
}

// put saves a version if it fits in with the rest, and moves what moves with it.
func (e *edit) put(ctx context.Context, version *pb.SurfaceVersion) error {
	item, old := version.GetItem(), e.board[version.GetItem().GetKey()]
	if err := e.checkFit(item); err != nil {
		return err
	}
	if err := e.save(ctx, version); err != nil {
		return err
	}
	from, to := areaOf(old), areaOf(version)
	if !old.GetItem().GetLocked() || !item.GetLocked() || from == to || from.w != to.w || from.h != to.h {
		return nil
	}
	for _, card := range e.board.cardsIn(from) {
		if e.named[card.GetItem().GetKey()] {
			continue
		}
		at := proto.CloneOf(card.GetItem().GetPlacement())
		at.X, at.Y = new(at.GetX()+to.x-from.x), new(at.GetY()+to.y-from.y)
		moved, err := e.whole(ctx, card, at)
		if err != nil {
			return err
		}
		if err := e.save(ctx, moved); err != nil {
			return err
		}
	}
	return nil
}

func (e *edit) checkFit(item *pb.SurfaceItem) error {
	if e.board[item.GetKey()] == nil && len(e.board) >= maxItems {
		return fault.Conflict(codeFull, "The surface has %d items, which is the limit. Remove one first.", maxItems)
	}
	switch item.GetKind() {
	case kindConnector:
		for _, key := range []string{item.GetEnds().GetFrom(), item.GetEnds().GetTo()} {
			if end := e.board[key]; end == nil || !sees(e.Sight, end) || key == item.GetKey() || end.GetItem().GetKind() == kindConnector {
				return invalid("ends must name items that are on the surface and are no connectors, which %.100q is not.", key)
			}
		}
	case kindFrame:
		others := slices.DeleteFunc(e.board.frames(), func(v *pb.SurfaceVersion) bool { return v.GetItem().GetKey() == item.GetKey() })
		if len(others) >= maxFrames {
			return fault.Conflict(codeFull, "The surface has %d frames, which is the limit. Remove one first.", maxFrames)
		}
		for _, other := range others {
			if r := areaOf(other); r.overlaps(rectOf(item.GetPlacement())) {
				return fault.Conflict("SURFACE_FRAMES_OVERLAP",
					"Frames may touch but not overlap, and one is at x %.0f, y %.0f, w %.0f, h %.0f.", r.x, r.y, r.w, r.h)
			}
		}
	}
	return nil
}

// save appends a version. One that has no Written is new words; any other is a move or a removal.
func (e *edit) save(ctx context.Context, version *pb.SurfaceVersion) error {
	item, old := version.GetItem(), e.board[version.GetItem().GetKey()]
	end, err := event.End(ctx, e.tx, e.roomID)
	if err != nil {
		return err
	}
	cursor := end + 1
	e.last, item.Cursor, item.At = cursor, cursor, e.now
	version.Created, item.CreatedAt = cmp.Or(old.GetCreated(), cursor), cmp.Or(old.GetItem().GetCreatedAt(), e.now)
	item.ChangedAt = old.GetItem().GetChangedAt()
	if version.GetWritten() == 0 {
		version.Written, version.Chars, item.ChangedAt = cursor, int32(text.Length(item.GetBody())), e.now
	}
	sender := &pb.Identity{Id: e.Author.GetMemberId(), Name: e.Author.GetLabel()}
	err = event.Append(ctx, e.tx, e.roomID,
		&rp.Event{Type: event.Surface, Sender: sender, Ambient: true, Body: &rp.Event_Surface{Surface: version}})
	if err := cmp.Or(err, releaseBlob(ctx, e.tx, e.roomID, old)); err != nil {
		return err
	}
	e.board[item.GetKey()], err = index(ctx, e.tx, e.roomID, rpc.RequestID(ctx), version)
	if version.GetRemoved() {
		delete(e.board, item.GetKey())
	}
	return err
}
