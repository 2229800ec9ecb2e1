// Package hook keeps the webhooks of bots and rooms, takes their events, and gathers those into turns.
//
// An event is stored before it is acknowledged. A hook has one turn at a time, which is stored before it is
// sent. Its worker does whatever the database says is left to do, so a restart takes no path of its own.
package hook

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/trash"
	"bellteam/internal/throttle"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/action"
	"bellteam/schedulerd/internal/schedule"
)

// changeKind names a change of a holder's hooks or events in the change log. The id is the holder's.
const changeKind = pb.ChangeKind_CHANGE_KIND_HOOKS

const (
	codeNotFound = "HOOK_NOT_FOUND"
	sweepEvery   = time.Hour
)

// The World is what hooks act on.
type World interface {
	// Members fails unless the holder is there, and not in the trash. For a room it gives the bots' ids.
	Members(ctx context.Context, holder schedule.Holder) ([]string, error)
	// Tell returns when the prompt's turns are over. It is called again after a restart, and must not send twice.
	Tell(ctx context.Context, prompt action.Prompt) (messageID string, err error)
}

// Service serves HookService.
type Service struct {
	root  layout.Root
	log   *changelog.Log
	world World
	clock clockwork.Clock
	// publicURL is where senders reach the public door.
	publicURL string

	// requests limits what each hook's sender may store, and refusals how often the owner is shown a refusal.
	requests, refusals throttle.Window

	// living ends when Run does.
	living context.Context
	stop   context.CancelFunc
	tasks  sync.WaitGroup

	mu sync.Mutex // Guards workers, their fields, and additions to tasks.
	// workers has one for each hook that has something to do.
	workers map[string]*worker
}

// New gives a service that takes up what the last process has left once Run is called.
func New(root layout.Root, log *changelog.Log, world World, clock clockwork.Clock, publicURL string) *Service {
	s := &Service{
		root:      root,
		log:       log,
		world:     world,
		clock:     clock,
		publicURL: publicURL,
		requests:  throttle.Window{Limit: 300, Span: time.Minute, Reason: "A webhook takes 300 events a minute."},
		refusals:  throttle.Window{Limit: 10, Span: time.Minute},
		workers:   map[string]*worker{},
	}
	s.living, s.stop = context.WithCancel(context.Background())
	return s
}

// Run keeps the hooks going until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	defer func() {
		s.mu.Lock()
		s.stop()
		s.mu.Unlock()
		s.tasks.Wait()
	}()
	for {
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("look after the webhooks", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-s.clock.After(sweepEvery):
		}
	}
}

// sweep wakes the hooks that have work left, and removes those whose bots and rooms have gone for good.
func (s *Service) sweep(ctx context.Context) error {
	unfinished, err := sqlite.All(ctx, s.log, sqlite.Column[string], `SELECT hook_id FROM hook_events WHERE status = 'waiting'
		UNION SELECT hook_id FROM hook_turns WHERE settings IS NOT NULL OR hook_id NOT IN (SELECT id FROM hooks)`)
	if err != nil {
		return err
	}
	for _, id := range unfinished {
		s.wake(id)
	}
	hooks, err := readHooks(ctx, s.log, `TRUE`)
	for _, h := range hooks {
		if err == nil {
			err = s.followHolder(ctx, h)
		}
	}
	return err
}

// followHolder keeps a hook for as long as the trash keeps a holder, also where the holder's folder was only moved away.
func (s *Service) followHolder(ctx context.Context, h *hook) error {
	now := s.log.Believed(s.clock.Now())
	_, absence := s.world.Members(ctx, h.holder)
	switch {
	case absence == nil && h.goneAt != 0:
		return s.log.Exec(ctx, `UPDATE hooks SET gone_at = 0 WHERE id = ?`, h.id)
	case !isGone(absence):
		return nil
	case h.goneAt == 0:
		return s.log.Exec(ctx, `UPDATE hooks SET gone_at = ? WHERE id = ?`, now.UnixMilli(), h.id)
	}
	if _, err := os.Stat(s.root.Path("trash", h.holder.Kind, h.holder.ID)); err == nil || now.Sub(time.UnixMilli(h.goneAt)) < trash.Life {
		return nil
	}
	defer s.wake(h.id)
	return s.log.Write(ctx, func(tx *changelog.Tx) error { return h.remove(ctx, tx) })
}

func isGone(err error) bool { return fault.Is(err, "BOT_NOT_FOUND") || fault.Is(err, "ROOM_NOT_FOUND") }

// A hook is a row of the table.
type hook struct {
	*pb.HookSettings
	id               string
	holder           schedule.Holder
	token, renewedBy string
	goneAt           int64
}

func readHooks(ctx context.Context, db sqlite.Querier, condition string, args ...any) ([]*hook, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*hook, error) {
		var holder string
		h := &hook{HookSettings: new(pb.HookSettings)}
		err := rows.Scan(&h.id, &holder, sqlite.Proto{Message: h.HookSettings}, &h.token, &h.renewedBy, &h.goneAt)
		h.holder = schedule.ParseHolder(holder)
		return h, err
	}, `SELECT id, holder, settings, token, renewed_by, gone_at FROM hooks WHERE `+condition+` ORDER BY position`, args...)
}

func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func (h *hook) save(ctx context.Context, tx *changelog.Tx) error {
	tx.Changed(changeKind, h.holder.ID)
	return tx.Exec(ctx, `INSERT INTO hooks (id, holder, settings, token, token_hash, renewed_by) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (id) DO UPDATE SET settings = ?3, token = ?4, token_hash = ?5, renewed_by = ?6`,
		h.id, h.holder.String(), sqlite.Proto{Message: h.HookSettings}, h.token, digest(h.token), h.renewedBy)
}

// remove leaves the hook's turns to its worker, which has to see the last one out and delete their files.
func (h *hook) remove(ctx context.Context, tx *changelog.Tx) error {
	tx.Changed(changeKind, h.holder.ID)
	return tx.Exec(ctx, `DELETE FROM hooks WHERE id = ?1;
		DELETE FROM hook_events WHERE hook_id = ?1 AND (status != 'waiting' OR turn_id = '');
		DELETE FROM hook_receipts WHERE hook_id = ?1;
		UPDATE hook_turns SET called_off = TRUE WHERE hook_id = ?1`, h.id)
}
