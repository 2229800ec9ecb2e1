// Package shelf keeps a folder of Markdown files that can be searched. The files are the truth, and
// people may edit them. The index only says which files to read, and is made again when it is lost.
package shelf

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"bellteam/internal/fault"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
)

const (
	// CodeFileInvalid is the fault of a file that cannot be read as text.
	CodeFileInvalid = "MEMORY_FILE_INVALID"
	// CodeKeyIgnored is reported of a file that is used without one of its values.
	CodeKeyIgnored = "MEMORY_KEY_IGNORED"
)

const (
	extension    = ".md"
	maxFileBytes = 4 << 20
)

// Item is what a file holds.
type Item interface {
	Listing() Listing
	Markdown() ([]byte, error)
}

// Listing is how an item is found.
type Listing struct {
	// A match counts most in the title and least in the label.
	Title, Body, Label string
	// Weight, from 0 to 20, lifts an item above others that match as well.
	Weight int
	At     time.Time
	// A retired item is found only by its id.
	Retired bool
}

// Shelf is one folder. Its methods may be called only within Use.
type Shelf[T Item] struct {
	// Folder is relative to Base. It is made when first needed, and Base never is.
	Base   userfile.Folder
	Folder string
	// Index is the path of the database.
	Index string
	Parse func(*Page) T
	// Report hears of a file that has something wrong with it, and with a nil error when it no longer has.
	Report func(ctx context.Context, path string, trouble error)
	// Edit, if set, is told the path below Base of a file that is to change, and calls write.
	Edit func(ctx context.Context, name string, write func() error) error
	// Later runs work apart from the request that asks for it, or drops it.
	Later func(work func(context.Context) error)

	mu       sync.Mutex // Held during Use. Guards the rest.
	db       *sql.DB
	files    int // How many the last scan saw.
	nextScan time.Time
}

// Use runs work alone on the shelf, after looking for hand edits.
func (s *Shelf[T]) Use(ctx context.Context, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A first indexing may outlast its caller's patience, and the next caller will want it done.
	err := s.catchUp(context.WithoutCancel(ctx))
	if err != nil {
		err = errors.Join(err, s.closeIndex())
	} else {
		err = work()
	}
	if sqlite.IsDamaged(err) { // The next use makes the index again.
		err = errors.Join(err, s.closeIndex())
		sqlite.Remove(s.Index)
	}
	return err
}

// Close closes the index. The next use opens it again.
func (s *Shelf[T]) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeIndex()
}

func (s *Shelf[T]) Path(id string) string { return s.Base.Path(s.name(id)) }

// name is Path within Base.
func (s *Shelf[T]) name(id string) string { return filepath.Join(s.Folder, id+extension) }

// isID keeps an id from leading out of the folder, and passes over editors' hidden files.
func isID(id string) bool {
	return id != "" && len(id) <= 250 && id[0] != '.' && utf8.ValidString(id) && !strings.ContainsAny(id, "/\x00")
}

// Get reads an item. It fails with fs.ErrNotExist, or with the fault CodeFileInvalid.
func (s *Shelf[T]) Get(id string) (item T, err error) {
	page, err := s.page(id)
	if err != nil {
		return item, err
	}
	return s.Parse(page), nil
}

// page fails as Get does.
func (s *Shelf[T]) page(id string) (*Page, error) {
	if !isID(id) {
		return nil, fs.ErrNotExist
	}
	page, err := s.read(id)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return page, err
	}
	reason := strings.TrimPrefix(err.Error(), s.Path(id)+", ")
	return nil, fault.Conflict(CodeFileInvalid, "%s, %s. The file is left out until it is mended.", s.Path(id), reason)
}

func (s *Shelf[T]) read(id string) (*Page, error) {
	file, err := os.Lstat(s.Path(id))
	switch {
	case err != nil:
		return nil, err
	case !file.Mode().IsRegular(): // A link would let a bot read any file without asking.
		return nil, errors.New("it is not a plain file")
	case file.Size() > maxFileBytes:
		return nil, errors.New("it is over the limit of 4 MiB")
	}
	content, err := s.Base.ReadText(s.name(id))
	if err != nil {
		return nil, err
	}
	return parsePage(id, content, file.ModTime()), nil
}

// Put writes an item, in place of the one with its id.
func (s *Shelf[T]) Put(ctx context.Context, id string, item T) error {
	content, err := item.Markdown()
	if err != nil {
		return err
	}
	if err := s.edit(ctx, id, func() error { return s.Base.Write(s.name(id), content) }); err != nil {
		return err
	}
	return s.reindex(context.WithoutCancel(ctx), []string{id})
}

func (s *Shelf[T]) edit(ctx context.Context, id string, write func() error) error {
	if s.Edit == nil {
		return write()
	}
	return s.Edit(ctx, s.name(id), write)
}

// Remove deletes the file of an item that Get has found.
func (s *Shelf[T]) Remove(ctx context.Context, id string) error {
	if err := s.edit(ctx, id, func() error { return s.Base.Remove(s.name(id)) }); err != nil {
		return err
	}
	return s.reindex(context.WithoutCancel(ctx), []string{id})
}
