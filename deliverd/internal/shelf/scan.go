package shelf

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/sqlite"
)

const (
	// A folder of up to smallFolder files is scanned before every use, which takes milliseconds. A
	// larger one is scanned behind a use, and no more often than scanEvery.
	smallFolder = 1000
	scanEvery   = time.Minute

	filesPerTransaction = 500
)

func (s *Shelf[T]) catchUp(ctx context.Context) error {
	if _, err := os.Stat(s.Index); err != nil || s.db == nil {
		if err := s.openIndex(ctx); err != nil {
			return err
		}
	} else if s.files > smallFolder {
		if time.Now().After(s.nextScan) {
			s.nextScan = time.Now().Add(scanEvery)
			s.Later(s.scanAside(s.db))
		}
		return nil
	}
	changed, files, err := s.scan(ctx, s.db)
	if err != nil {
		return err
	}
	s.files, s.nextScan = files, time.Now().Add(scanEvery)
	return s.reindex(ctx, changed)
}

// scanAside takes the shelf only once it knows what has changed.
func (s *Shelf[T]) scanAside(db *sql.DB) func(context.Context) error {
	return func(ctx context.Context) error {
		changed, files, err := s.scan(ctx, db)
		if err != nil {
			return err
		}
		return s.Use(ctx, func() error {
			s.files = files
			return s.reindex(ctx, changed)
		})
	}
}

// scan gives the ids of the files that were added, edited or removed since they were indexed.
func (s *Shelf[T]) scan(ctx context.Context, db *sql.DB) (changed []string, files int, err error) {
	indexed := map[string]string{}
	_, err = sqlite.All(ctx, db, func(rows *sql.Rows) (none struct{}, err error) {
		var id, stamp string
		err = rows.Scan(&id, &stamp)
		indexed[id] = stamp
		return none, err
	}, `SELECT id, stamp FROM files`)
	if err != nil {
		return nil, 0, err
	}
	names, err := s.Base.List(s.Folder)
	if errors.Is(err, fs.ErrInvalid) {
		return nil, 0, fault.Conflict(CodeFileInvalid, "%v.", err)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	slices.Sort(names)
	for _, name := range names {
		if id, isMarkdown := strings.CutSuffix(name, extension); isMarkdown && isID(id) {
			if indexed[id] != s.stamp(id) {
				changed = append(changed, id)
			}
			delete(indexed, id)
		}
	}
	return slices.AppendSeq(changed, maps.Keys(indexed)), len(names), nil
}

// stamp is "" for a file that is not there.
func (s *Shelf[T]) stamp(id string) string {
	file, err := os.Lstat(s.Path(id))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x %x %x", file.ModTime().UnixNano(), file.Size(), uint32(file.Mode()))
}
