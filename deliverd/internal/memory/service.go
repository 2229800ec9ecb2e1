// Package memory keeps what bots remember and the notes that they take, for each bot and for all
// together. It reads the timelines, and nothing that delivers a message knows of it.
package memory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/shelf"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	ChangeKind = pb.ChangeKind_CHANGE_KIND_MEMORY
	// everyone stands for the shared scope where a bot's id would. No id has an underscore.
	everyone = "_shared"
)

// Service serves MemoryService and KnowledgeService.
type Service struct {
	root  layout.Root
	log   *changelog.Log
	bots  *bot.Store
	scans chan func(context.Context) error

	mu      sync.Mutex          // Guards shelves.
	shelves map[string]*shelves // By bot id, or everyone.
}

// shelves are those of one scope.
type shelves struct {
	scope    pb.MemoryScope
	holder   string
	memories *shelf.Shelf[*entry]
	notes    *shelf.Shelf[*note]
}

// New opens nothing: an index is opened by its first use.
func New(root layout.Root, log *changelog.Log, bots *bot.Store) *Service {
	return &Service{
		root:    root,
		log:     log,
		bots:    bots,
		scans:   make(chan func(context.Context) error, 16),
		shelves: map[string]*shelves{},
	}
}

// Run scans large folders when asked to, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case scan := <-s.scans:
			if err := scan(ctx); err != nil && ctx.Err() == nil {
				slog.WarnContext(ctx, "scan a folder of memories", "error", err)
			}
		}
	}
}

func (s *Service) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.shelves {
		err = errors.Join(err, open.memories.Close(), open.notes.Close())
	}
	return err
}

func (s *Service) shelvesOf(ctx context.Context, botID string, scope pb.MemoryScope) (*shelves, error) {
	if _, err := s.bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	holder, base := botID, s.root.Bot(botID)
	if scope == pb.MemoryScope_MEMORY_SCOPE_SHARED {
		holder, base = everyone, s.root.Path("shared")
		if err := os.MkdirAll(base, 0o700); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.shelves) == 0 {
		s.removeOrphanedIndexes()
	}
	if s.shelves[holder] == nil {
		s.shelves[holder] = &shelves{
			scope: cmp.Or(scope, pb.MemoryScope_MEMORY_SCOPE_PERSONAL), holder: holder,
			memories: newShelf(s, base, "memory/entries", holder+".memories.db", parseEntry),
			notes:    newShelf(s, base, "rag/notes", holder+".notes.db", parseNote),
		}
		if in := s.shelves[holder]; holder != everyone {
			edit := func(ctx context.Context, name string, write func() error) error {
				return s.bots.EditFile(ctx, botID, name, write)
			}
			in.memories.Edit, in.notes.Edit = edit, edit
		}
	}
	return s.shelves[holder], nil
}

func newShelf[T shelf.Item](s *Service, base, folder, index string, parse func(*shelf.Page) T) *shelf.Shelf[T] {
	return &shelf.Shelf[T]{
		Base: userfile.Folder(base), Folder: folder, Index: s.indexPath(index), Parse: parse,
		Report: func(ctx context.Context, path string, trouble error) {
			notice.Report(ctx, s.log, "file"+strings.TrimPrefix(path, s.root.Path()), trouble)
		},
		Later: func(scan func(context.Context) error) {
			select {
			case s.scans <- scan:
			default:
			}
		},
	}
}

func (s *Service) indexPath(name string) string { return s.root.Path("state", "memory-index", name) }

// removeOrphanedIndexes removes those of deleted bots. One that is restored gets new ones.
func (s *Service) removeOrphanedIndexes() {
	files, _ := os.ReadDir(s.indexPath(""))
	for _, file := range files {
		holder, _, _ := strings.Cut(file.Name(), ".")
		if _, err := os.Stat(s.root.Bot(holder)); errors.Is(err, fs.ErrNotExist) && holder != everyone {
			sqlite.Remove(s.indexPath(file.Name()))
		}
	}
}

// announce tells the watchers of a change, or explains the error that prevented it.
func (s *Service) announce(ctx context.Context, in *shelves, err error) error {
	if err != nil {
		return s.log.Explain(err)
	}
	return s.log.Changed(ctx, ChangeKind, strings.TrimPrefix(in.holder, "_"))
}
