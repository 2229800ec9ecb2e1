package bot

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"bellteam/deliverd/internal/owner"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// HistoryKind names, in the change log, a new edit of a bot's files or a new commit of them.
const HistoryKind = pb.ChangeKind_CHANGE_KIND_HISTORY

// MaxVersion is the size of the largest file that has a history.
const MaxVersion = 8 << 20

// Version is one of a bot's files at one time.
type Version struct {
	Exists, Executable bool
	Content            []byte
	At                 time.Time
}

// Edit is a version that waits to be committed. One with no author is what a request found.
type Edit struct {
	Version
	Position                  int64
	Path, RequestID, AuthorID string
}

// ReadVersion reads a plain file of a bot's folder, or finds that there is nothing.
func ReadVersion(folder *os.Root, name string) (Version, error) {
	info, err := folder.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Version{At: time.Now()}, nil
	case err != nil:
		return Version{}, err
	case !info.Mode().IsRegular() || info.Size() > MaxVersion:
		return Version{}, fmt.Errorf("%s is no plain file of at most %d MiB", name, MaxVersion>>20)
	}
	content, err := userfile.Folder(folder.Name()).ReadFile(name)
	return Version{Exists: true, Executable: info.Mode()&0o100 != 0, Content: content, At: info.ModTime()}, err
}

// EditFile has write change one of a bot's files, and saves it as it was and as it is, with who asked.
// So each change can become a commit of its own, however many follow before git has run.
func (s *Store) EditFile(ctx context.Context, id, name string, write func() error) error {
	s.versioning.RLock()
	defer s.versioning.RUnlock()
	folder, err := os.OpenRoot(s.Root.Bot(id))
	if err != nil {
		return err
	}
	defer folder.Close()
	var edits []Edit
	if was, err := ReadVersion(folder, name); err == nil && was.Exists {
		edits = append(edits, Edit{Version: was})
	}
	if err := write(); err != nil {
		return err
	}
	if is, err := ReadVersion(folder, name); err == nil {
		edits = append(edits, Edit{Version: is, AuthorID: cmp.Or(rpc.PrincipalOf(ctx).BotID, owner.ID)})
	}
	ctx = context.WithoutCancel(ctx)
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(HistoryKind, id)
		for _, e := range edits {
			err := tx.Exec(ctx,
				`INSERT INTO edits (bot_id, request_id, author_id, at, path, present, executable, content) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
				id, rpc.RequestID(ctx), e.AuthorID, e.At.UnixMilli(), name, e.Exists, e.Executable, e.Content)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) WithEdits(ctx context.Context) ([]string, error) {
	return sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT DISTINCT bot_id FROM edits`)
}

// NextEdit gives a bot's oldest edit after a position.
func (s *Store) NextEdit(ctx context.Context, id string, after int64) (e Edit, found bool, err error) {
	var at int64
	err = s.Log.QueryRowContext(ctx, `SELECT position, request_id, author_id, at, path, present, executable, content FROM edits
		WHERE bot_id = ? AND position > ? ORDER BY position LIMIT 1`, id, after).
		Scan(&e.Position, &e.RequestID, &e.AuthorID, &at, &e.Path, &e.Exists, &e.Executable, &e.Content)
	if errors.Is(err, sql.ErrNoRows) {
		return e, false, nil
	}
	e.At = time.UnixMilli(at)
	return e, true, err
}

// LastEdit gives the position of a bot's newest edit, or 0. It waits for the edits under way, so it
// knows of each one that its caller can have seen in the folder.
func (s *Store) LastEdit(ctx context.Context, id string) (int64, error) {
	s.versioning.Lock()
	defer s.versioning.Unlock()
	return sqlite.One[int64](ctx, s.Log, `SELECT coalesce(max(position), 0) FROM edits WHERE bot_id = ?`, id)
}

// ForgetEdits drops a bot's edits up to a position.
func (s *Store) ForgetEdits(ctx context.Context, id string, through int64) error {
	return s.Log.Exec(ctx, `DELETE FROM edits WHERE bot_id = ? AND position <= ?`, id, through)
}

// ForgetEditsOf drops those of one request.
func (s *Store) ForgetEditsOf(ctx context.Context, id, requestID string) error {
	return s.Log.Exec(ctx, `DELETE FROM edits WHERE bot_id = ? AND request_id = ?`, id, requestID)
}
