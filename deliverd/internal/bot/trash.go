package bot

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/content/attachment"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/trash"
	pb "bellteam/proto/bellteam/v1"
)

func (s *Store) bin() trash.Bin {
	return trash.Bin{Root: s.Root, Log: s.Log, Kind: ChangeKind, Beside: []string{"homes"}, Editing: &s.editing}
}

// Delete hides a bot at once. Its folder stays, for the work under way, until MoveToTrash.
func (s *Store) Delete(ctx context.Context, id string) error {
	if _, err := s.Get(ctx, id); err != nil && !fault.Is(err, CodeFileInvalid) {
		return s.bin().UnlessRepeat(ctx, id, err)
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO bots (id, permissions, deleted_at, delete_request) VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT (id) DO UPDATE SET deleted_at = ?3, delete_request = ?4`,
			id, leastPermissions, time.Now().UnixMilli(), rpc.RequestID(ctx))
		if err != nil {
			return err
		}
		tx.Changed(pb.ChangeKind_CHANGE_KIND_TRASH, id)
		tx.Changed(ChangeKind, id)
		return notice.Resolve(ctx, tx, "file/bots/"+id)
	})
}

// IsGone reports whether a bot is in the trash, or has lost its file. Unlike Get, it can be used in a transaction.
func (s *Store) IsGone(ctx context.Context, db sqlite.Querier, id string) (bool, error) {
	if _, err := os.Lstat(filepath.Join(s.Root.Bot(id), FileName)); errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM bots WHERE id = ? AND deleted_at IS NOT NULL)`, id)
}

// MoveToTrash moves the folder of a deleted bot, once nothing runs in it. It may be repeated.
func (s *Store) MoveToTrash(ctx context.Context, id string) error { return s.bin().MoveFolder(ctx, id) }

// Restore brings a deleted bot back, with its folder and its conversation.
func (s *Store) Restore(ctx context.Context, id string) error {
	return s.bin().Restore(ctx, id, fault.NotFound(CodeNotFound, "There is no bot %.100q in the trash.", id))
}

// Deleted lists the trash, newest first.
func (s *Store) Deleted(ctx context.Context) (deleted []*pb.DeletedBot, err error) {
	entries, err := s.bin().List(ctx)
	for _, entry := range entries {
		profile, _, _ := readFile(entry.Dir) // A broken file leaves only the id to show.
		deleted = append(deleted, &pb.DeletedBot{
			Id: entry.ID, DisplayName: cmp.Or(displayName(profile), entry.ID), Color: cmp.Or(profile.GetColor(), defaultColor),
			DeletedAt: timestamppb.New(entry.DeletedAt), ExpiresAt: timestamppb.New(entry.DeletedAt.Add(trash.Life)),
		})
	}
	return deleted, err
}

// EmptyTrash removes each deleted bot for good when its time is up, until ctx ends. The schema deletes the bot's
// rows, and forget whatever else it has outside its folder.
func (s *Store) EmptyTrash(ctx context.Context, forget func(context.Context, *changelog.Tx, string) error) error {
	bin := s.bin()
	// What it has sent stays for as long as another conversation shows it.
	bin.Salvage = func(id, dir string) error { return attachment.Salvage(s.Root, id, dir) }
	bin.Forget = func(ctx context.Context, tx *changelog.Tx, id string) error {
		return cmp.Or(timeline.DeleteFiles(ctx, tx, s.Root, id), forget(ctx, tx, id))
	}
	return bin.Empty(ctx)
}
