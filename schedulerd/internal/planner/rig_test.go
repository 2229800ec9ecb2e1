package planner_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/wait"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/planner"
	"bellteam/schedulerd/internal/schedule"
	"bellteam/schedulerd/internal/schema"
)

var mio = schedule.Holder{Kind: schedule.Bots, ID: "mio"}

// wallClock can be set, and like a real one leaves the timers alone when it is.
type wallClock struct {
	clockwork.Clock
	offset atomic.Int64
}

func (c *wallClock) Now() time.Time { return time.Now().Round(0).Add(time.Duration(c.offset.Load())) }

func (c *wallClock) move(by time.Duration) { c.offset.Add(int64(by)) }

// A rig is a planner on a real database and real files, in simulated time that starts at midnight UTC.
// It is also the planner's world, in which the prompt "fail CODE" fails and a duration takes that long.
type rig struct {
	*planner.Planner
	t     *testing.T
	root  layout.Root
	clock *wallClock
	stop  func()
	away  atomic.Bool

	paused  atomic.Bool
	resumed wait.Broadcast

	mu        sync.Mutex
	performed []string // Run ids, as often as they were begun.
	commands  []string // Such as "00:01 true", as they were begun.
	notices   []*pb.Notice
}

func withRig(t *testing.T, test func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, root: layout.Root(t.TempDir()), clock: &wallClock{Clock: clockwork.NewRealClock()}}
		r.must(os.MkdirAll(r.root.Bot(mio.ID), 0o700))
		r.start()
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(r.t.Context())
	log, err := changelog.Open(ctx, r.root.Database("schedulerd"), schema.Migrations, func(bool) {})
	r.must(err)
	r.Planner, err = planner.New(ctx, r.root, log, r, r.clock)
	r.must(err)
	stopped := make(chan error)
	go func() { stopped <- r.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		r.must(<-stopped)
		r.must(log.Close())
	})
	synctest.Wait()
}

// down stops the planner while the clock moves on.
func (r *rig) down(span time.Duration) {
	r.stop()
	r.clock.move(span)
	r.start()
}

func (r *rig) pass(span time.Duration) {
	time.Sleep(span)
	synctest.Wait()
}

func (r *rig) resume() {
	r.paused.Store(false)
	r.resumed.Wake()
	synctest.Wait()
}

func (r *rig) Confirm(context.Context, schedule.Holder) (string, error) {
	if r.away.Load() {
		return "", fault.Unavailable(rpc.CodeUnavailable, "deliverd is not running.")
	}
	return "Mio", nil
}

func (r *rig) Perform(ctx context.Context, job schedule.Job) (string, error) {
	for waited := true; waited; {
		for moved := r.resumed.Next(); r.paused.Load(); moved = r.resumed.Next() {
			job.Waits(&pb.Fault{Code: schedule.CodePaused})
			select {
			case <-moved:
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
		job.Waits(nil)
		var err error
		if waited, err = job.AwaitTurn(ctx); err != nil {
			return "", err
		}
	}
	r.mu.Lock()
	if job.Schedule.Command != nil {
		r.commands = append(r.commands, r.clock.Now().UTC().Format("15:04 ")+job.Schedule.GetCommand())
	}
	r.performed = append(r.performed, job.RunID)
	r.mu.Unlock()
	if code, fails := strings.CutPrefix(job.Schedule.GetPrompt(), "fail "); fails {
		return "", fault.Upstream(code, "It went wrong.")
	}
	takes, _ := time.ParseDuration(job.Schedule.GetPrompt() + job.Schedule.GetCommand())
	select {
	case <-time.After(takes):
		return "", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (r *rig) Forget(schedule.Job) {}

func (r *rig) Notify(_ context.Context, _ string, notice *pb.Notice) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notices = append(r.notices, notice)
	return nil
}

func (r *rig) request() context.Context { return rpc.NewRequest(r.t.Context()) }

func (r *rig) set(format string, args ...any) string {
	r.t.Helper()
	given := new(pb.Schedule)
	r.must(wire.Decoder{}.Decode(strings.NewReader(fmt.Sprintf(format, args...)), given))
	wanted, err := schedule.Check(schedule.Bots, given)
	r.must(err)
	saved, err := r.Set(r.request(), mio, wanted)
	r.must(err)
	return saved.GetId()
}

// setCron adds a schedule, or replaces one if id is not empty.
func (r *rig) setCron(id, expression, prompt string) string {
	r.t.Helper()
	return r.set(`{"id":%q, "kind":"cron", "expression":%q, "timezone":"UTC", "prompt":%q}`, id, expression, prompt)
}

func (r *rig) get(id string) *pb.Schedule {
	r.t.Helper()
	found, err := r.Get(r.request(), mio, id)
	r.must(err)
	return found
}

// history is oldest first.
func (r *rig) history(id string) []*pb.ScheduleRun {
	r.t.Helper()
	synctest.Wait()
	runs, err := r.Runs(r.request(), mio, id, 0)
	r.must(err)
	slices.Reverse(runs)
	return runs
}

// historyIs takes runs such as "00:01 ok".
func (r *rig) historyIs(id string, want ...string) {
	r.t.Helper()
	var got []string
	for _, run := range r.history(id) {
		got = append(got, run.GetDueAt().AsTime().Format("15:04 ")+wire.Name(run.GetStatus()))
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the history is %q, want %q", got, want)
	}
}

// noticesAre takes codes, and "" for a notice that was resolved.
func (r *rig) noticesAre(want ...string) {
	r.t.Helper()
	r.pass(5 * time.Second)
	if !slices.EqualFunc(r.notices, want, func(n *pb.Notice, code string) bool { return n.GetCode() == code }) {
		r.t.Fatalf("the notices were %v, want %q", r.notices, want)
	}
}

func (r *rig) readFile() string {
	r.t.Helper()
	content, err := os.ReadFile(mio.File(r.root))
	r.must(err)
	return string(content)
}

// writeFile goes by way of a new file, since two writes can have the same size and real time.
func (r *rig) writeFile(content string) {
	r.t.Helper()
	r.must(os.WriteFile(r.root.Path("edited"), []byte(content), 0o600))
	r.must(os.Rename(r.root.Path("edited"), mio.File(r.root)))
}
