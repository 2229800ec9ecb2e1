// Package planner starts each schedule when it is due, at most once, and records what came of it.
//
// A due time is claimed in the database, as a run, before anything is done about it. So the database
// says where a schedule stands, and schedule.json, which says what it is, is brought up to date behind.
package planner

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/google/uuid"
	"github.com/jonboulle/clockwork"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// changeKind names a change of a holder's schedules or runs in the change log. The id is the holder's.
const changeKind = pb.ChangeKind_CHANGE_KIND_SCHEDULES

const (
	// sweepEvery is how soon a hand edit or a change of the clock is noticed.
	sweepEvery = 2 * time.Second
	purgeEvery = 24 * time.Hour
)

// The World is what the schedules act on.
type World interface {
	// Confirm gives the holder's name. It fails unless the holder is there, and not in the trash.
	Confirm(ctx context.Context, holder schedule.Holder) (name string, err error)
	// Perform returns when the job has ended, with what it printed. It is called again after a restart,
	// and must not do the job's work twice.
	Perform(ctx context.Context, job schedule.Job) (output string, err error)
	// Forget is told when a job's end has been recorded.
	Forget(job schedule.Job)
	// Notify posts a notice, or with nil resolves the one on the topic.
	Notify(ctx context.Context, topic string, notice *pb.Notice) error
}

// A Planner keeps every holder's schedules.
type Planner struct {
	root   layout.Root
	log    *changelog.Log
	world  World
	clock  clockwork.Clock
	alarms gocron.Scheduler

	// living ends when Run does.
	living context.Context
	stop   context.CancelFunc
	tasks  sync.WaitGroup
	// notifying is held while the outbox of notices is being sent.
	notifying sync.Mutex
	// noticesSent keeps an idle sweep away from the database.
	noticesSent atomic.Bool
	// sweptAt is the clock's reading at the last sweep, and settings counts how often it may have been set back.
	// Only sweeps use them.
	sweptAt  millis
	settings int

	mu    sync.Mutex // Guards books, and additions to tasks. It is taken after a book's lock.
	books map[schedule.Holder]*book
}

// New takes up the runs that the last process left under way. Nothing new is due until Run.
func New(ctx context.Context, root layout.Root, log *changelog.Log, world World, clock clockwork.Clock) (*Planner, error) {
	alarms, err := gocron.NewScheduler(gocron.WithClock(clock), gocron.WithLocation(time.UTC))
	if err != nil {
		return nil, err
	}
	p := &Planner{root: root, log: log, world: world, clock: clock, alarms: alarms, books: map[schedule.Holder]*book{}}
	p.living, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	// A holder whose file went while no process looked has to be noticed too.
	holders, err := sqlite.All(ctx, log, sqlite.Column[string], `SELECT DISTINCT holder FROM states WHERE gone_at = 0`)
	for _, holder := range holders {
		p.book(schedule.ParseHolder(holder))
	}
	if err == nil {
		err = p.resume(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

// Run keeps the schedules going until ctx ends.
func (p *Planner) Run(ctx context.Context) error {
	p.alarms.Start()
	// These are not gocron's, whose repeating jobs stand still for as long as the clock was set back.
	sweeping, purging := p.clock.NewTicker(sweepEvery), p.clock.NewTicker(purgeEvery)
	defer sweeping.Stop()
	defer purging.Stop()
	p.sweep(ctx)
	p.purge(ctx)
	for {
		select {
		case <-ctx.Done():
			return p.close()
		case <-sweeping.Chan():
			p.sweep(ctx)
		case <-purging.Chan():
			p.purge(ctx)
		}
	}
}

func (p *Planner) close() error {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	err := p.alarms.Shutdown()
	p.tasks.Wait()
	return err
}

// spawn does nothing once the planner has stopped.
func (p *Planner) spawn(task func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.living.Err() == nil {
		p.tasks.Go(task)
	}
}

func (p *Planner) book(holder schedule.Holder) *book {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.books[holder] == nil {
		p.books[holder] = &book{Planner: p, holder: holder, alarm: uuid.New(), running: map[string]*underWay{}}
	}
	return p.books[holder]
}

func (p *Planner) allBooks() []*book {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.books))
}

// sweep costs a stat for each holder, however many schedules there are.
func (p *Planner) sweep(ctx context.Context) {
	p.noteClock()
	for _, kind := range []string{schedule.Bots, schedule.Rooms} {
		folders, _ := os.ReadDir(p.root.Path(kind)) // There is none before the first bot or room.
		for _, folder := range folders {
			if folder.IsDir() {
				p.book(schedule.Holder{Kind: kind, ID: folder.Name()})
			}
		}
	}
	for _, b := range p.allBooks() {
		b.sweep(ctx)
	}
	p.spawn(p.sendNotices)
}

// purge forgets the schedules that have been gone for longer than the trash keeps a holder.
func (p *Planner) purge(ctx context.Context) {
	const memory = 31 * 24 * time.Hour
	err := p.log.Exec(ctx, `
			DELETE FROM runs WHERE running IS NULL AND (holder, schedule_id) IN (SELECT holder, id FROM states WHERE gone_at BETWEEN 1 AND ?1);
			DELETE FROM states WHERE gone_at BETWEEN 1 AND ?1`, p.log.Believed(p.clock.Now()).Add(-memory).UnixMilli())
	if err != nil && ctx.Err() == nil {
		slog.Warn("forget deleted schedules", "error", err)
	}
}
