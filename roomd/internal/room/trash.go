package room

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/trash"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
)

func (s *Store) bin() trash.Bin {
	return trash.Bin{Root: s.Root, Log: s.Log, Kind: event.ChangeKind, Editing: &s.editing, Forget: forget}
}

func forget(ctx context.Context, tx *changelog.Tx, id string) error {
	const tables = `events posts post_deliveries room_snapshots parcels signals members codes tickets bans sends requests findings
		surface_versions blobs documents document_versions`
	for table := range strings.FieldsSeq(tables) {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE room_id = ?`, id); err != nil {
			return err
		}
	}
	return nil
}

// Delete moves a room to the trash. The owner can also delete one whose file is broken.
func (s *Store) Delete(ctx context.Context, id string) error {
	r, err := s.Get(ctx, id)
	switch {
	case err == nil || fault.Is(err, codeFileInvalid):
		err = s.markDeleted(ctx, id, r)
	case fault.Is(err, CodeNotFound):
		err = s.bin().UnlessRepeat(ctx, id, err)
	}
	if err != nil {
		return err
	}
	s.Notices.Report(fileTopic(id), nil)
	return s.bin().MoveFolder(ctx, id)
}

// markDeleted gets no r if the room's file is broken.
func (s *Store) markDeleted(ctx context.Context, id string, r *Room) error {
	if err := RequireRepresentative(ctx, cmp.Or(r, new(Room)).Profile); err != nil {
		return err
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(event.ChangeKind, id)
		marked, err := sqlite.Changed(tx.ExecContext(ctx, `INSERT INTO rooms (id, deleted_at, delete_request) VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET deleted_at = ?2, delete_request = ?3 WHERE kind != 'stream'`,
			id, time.Now().UnixMilli(), rpc.RequestID(ctx)))
		if err == nil && !marked {
			return ErrStreamFixed
		}
		return err
	})
}

// Restore brings a room back with its conversation, less the bots that were deleted meanwhile.
func (s *Store) Restore(ctx context.Context, id string) (*Room, error) {
	if err := s.bin().Restore(ctx, id, fault.NotFound(CodeNotFound, "There is no room %.100q in the trash.", id)); err != nil {
		return nil, err
	}
	_, _, missingIDs, err := s.withBots(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.RemoveBots(ctx, id, missingIDs...)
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
