package room

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/trash"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/resident"
)

func (s *Store) bin() trash.Bin {
	return trash.Bin{Root: s.Root, Log: s.Log, Kind: event.ChangeKind, Editing: &s.editing, Forget: forget}
}

func forget(ctx context.Context, tx *changelog.Tx, id string) error {
	for _, table := range []string{"events", "members", "parcels", "charters", "codes", "tickets", "bans", "sends", "requests", "findings", "surface_versions", "blobs", "signals", "documents", "document_versions", "team_rooms"} {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE room_id = ?`, id); err != nil {
			return err
		}
	}
	return nil
}

// Delete moves a room to the trash. The owner can also delete one whose file is broken.
func (s *Store) Delete(ctx context.Context, id string) error {
	room, err := s.Get(ctx, id)
	switch {
	case err == nil || fault.Is(err, CodeFileInvalid):
		err = s.markDeleted(ctx, id, room)
	case fault.Is(err, CodeNotFound):
		err = s.bin().UnlessRepeat(ctx, id, err)
	}
	if err != nil {
		return err
	}
	s.Notices.Report(fileTopic(id), nil)
	return s.bin().MoveFolder(ctx, id)
}

func (s *Store) markDeleted(ctx context.Context, id string, room *pb.Room) error {
	if err := cmp.Or(RequireRepresentative(ctx, room), s.RefuseStream(ctx, id, ErrStreamFixed)); err != nil {
		return err
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO rooms (id, deleted_at, delete_request) VALUES (?, ?, ?)`,
			id, time.Now().UnixMilli(), rpc.RequestID(ctx))
		tx.Changed(event.ChangeKind, id)
		return err
	})
}

// Restore brings a room back with its conversation, less the members that were deleted meanwhile.
func (s *Store) Restore(ctx context.Context, id string) (*pb.Room, error) {
	if err := s.bin().Restore(ctx, id, fault.NotFound(CodeNotFound, "There is no room %.100q in the trash.", id)); err != nil {
		return nil, err
	}
	room, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	var gone []string
	for _, botID := range room.GetProfile().GetMemberIds() {
		if _, err := s.Residents.Bot(ctx, botID); fault.Is(err, resident.CodeBotNotFound) {
			gone = append(gone, botID)
		}
	}
	return s.Edit(ctx, id, func(profile *pb.RoomProfile) { RemoveMembers(profile, gone...) })
}

// Deleted lists the trash, newest first.
func (s *Store) Deleted(ctx context.Context) (deleted []*pb.DeletedRoom, err error) {
	entries, err := s.bin().List(ctx)
	for _, entry := range entries {
		profile, _, _ := readFile(entry.Dir) // A broken file leaves only the id to show.
		deleted = append(deleted, &pb.DeletedRoom{
			Id: entry.ID, Name: cmp.Or(profile.GetName(), entry.ID),
			DeletedAt: timestamppb.New(entry.DeletedAt), ExpiresAt: timestamppb.New(entry.DeletedAt.Add(trash.Life)),
		})
	}
	return deleted, err
}

// EmptyTrash removes each deleted room for good when its time is up, until ctx ends. First it moves
// any folder that a crash has left behind.
func (s *Store) EmptyTrash(ctx context.Context) error {
	entries, err := s.bin().List(ctx)
	for _, entry := range entries {
		err = cmp.Or(s.bin().MoveFolder(ctx, entry.ID), err)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("move deleted rooms to the trash", "error", err)
	}
	return s.bin().Empty(ctx)
}
