package bot

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/notice"
	"bellteam/internal/changelog"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/sqlite"
	"bellteam/internal/userfile"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// trashLife is how long a deleted bot can be restored.
const trashLife = 30 * 24 * time.Hour

// tablesByBot hold rows that go when their bot goes for good. Its turns stay, as a record of usage.
var tablesByBot = []string{"items", "seats", "deliveries", "contexts", "cards", "allowances"}

func (s *Store) trashDir(id string) string { return s.Root.Path("trash", "bots", id) }

// Delete hides a bot at once. Its folder stays, for the work under way, until MoveToTrash.
func (s *Store) Delete(ctx context.Context, id string) error {
	if _, err := s.Get(ctx, id); err != nil && !fault.Is(err, CodeFileInvalid) {
		return s.unlessRepeat(ctx, id, err)
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO bots (id, permissions, deleted_at, delete_request) VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT (id) DO UPDATE SET deleted_at = ?3, delete_request = ?4`,
			id, wire.Name(s.DefaultPermissions), time.Now().UnixMilli(), rpc.RequestID(ctx))
		if err != nil {
			return err
		}
		tx.Changed(ChangeKind, id)
		return notice.Resolve(ctx, tx, "file/bots/"+id)
	})
}

// unlessRepeat gives refusal, unless this very request has already deleted or restored the bot.
func (s *Store) unlessRepeat(ctx context.Context, id string, refusal error) error {
	var isRepeat bool
	err := s.Log.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM bots WHERE id = ? AND delete_request = ?)`, id, rpc.RequestID(ctx)).Scan(&isRepeat)
	if err != nil || isRepeat {
		return err
	}
	return refusal
}

func (s *Store) isDeleted(ctx context.Context, id string) (deleted bool, err error) {
	err = s.Log.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM bots WHERE id = ? AND deleted_at IS NOT NULL)`, id).Scan(&deleted)
	return deleted, err
}

// MoveToTrash moves the folder of a deleted bot, once nothing runs in it. It may be repeated.
func (s *Store) MoveToTrash(ctx context.Context, id string) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	if deleted, err := s.isDeleted(ctx, id); err != nil || !deleted {
		return err
	}
	return moveIfThere(s.Root.Bot(id), s.trashDir(id))
}

// Restore brings a deleted bot back, with its folder and its conversation.
func (s *Store) Restore(ctx context.Context, id string) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	if deleted, err := s.isDeleted(ctx, id); err != nil {
		return err
	} else if !deleted {
		return s.unlessRepeat(ctx, id, fault.NotFound(CodeNotFound, "There is no bot %.100q in the trash.", id))
	}
	if err := moveIfThere(s.trashDir(id), s.Root.Bot(id)); err != nil {
		return err
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE bots SET deleted_at = NULL, delete_request = ? WHERE id = ?`, rpc.RequestID(ctx), id)
		tx.Changed(ChangeKind, id)
		return err
	})
}

func moveIfThere(from, to string) error {
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return userfile.Move(from, to)
}

// Deleted lists the trash, newest first.
func (s *Store) Deleted(ctx context.Context) ([]*pb.DeletedBot, error) {
	return sqlite.All(ctx, s.Log, func(rows *sql.Rows) (*pb.DeletedBot, error) {
		var id string
		var deletedAt int64
		if err := rows.Scan(&id, &deletedAt); err != nil {
			return nil, err
		}
		// The folder may not have moved yet, and a broken file leaves only the id to show.
		profile, _, err := readFile(s.Root.Bot(id))
		if err != nil {
			profile, _, _ = readFile(s.trashDir(id))
		}
		at := time.UnixMilli(deletedAt)
		return &pb.DeletedBot{
			Id: id, DisplayName: cmp.Or(displayName(profile), id), Color: cmp.Or(profile.GetColor(), defaultColor),
			DeletedAt: timestamppb.New(at), ExpiresAt: timestamppb.New(at.Add(trashLife)),
		}, nil
	}, `SELECT id, deleted_at FROM bots WHERE deleted_at IS NOT NULL ORDER BY deleted_at DESC`)
}

// EmptyTrash removes each deleted bot for good when its time is up, until ctx ends.
func (s *Store) EmptyTrash(ctx context.Context) error {
	for {
		if err := s.purge(ctx, time.Now().Add(-trashLife)); err != nil && ctx.Err() == nil {
			slog.Warn("empty the trash", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Hour):
		}
	}
}

func (s *Store) purge(ctx context.Context, deletedBefore time.Time) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	ids, err := sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT id FROM bots WHERE deleted_at < ?`, deletedBefore.UnixMilli())
	for _, id := range ids {
		err = errors.Join(err, s.remove(ctx, id))
	}
	return err
}

func (s *Store) remove(ctx context.Context, id string) error {
	if err := errors.Join(os.RemoveAll(s.trashDir(id)), os.RemoveAll(s.Root.Bot(id))); err != nil {
		return err
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		for _, table := range tablesByBot {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE bot_id = ?`, id); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM bots WHERE id = ?`, id)
		tx.Changed(ChangeKind, id)
		return err
	})
}
