package hook_test

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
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
	"bellteam/internal/test/expect"
	"bellteam/internal/wait"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/action"
	"bellteam/schedulerd/internal/hook"
	"bellteam/schedulerd/internal/schedule"
	"bellteam/schedulerd/internal/schema"
)

var mio = &pb.ScheduleHolder{Holder: &pb.ScheduleHolder_BotId{BotId: "mio"}}

// wallClock can be set, and like a real one leaves the timers alone when it is.
type wallClock struct {
	clockwork.Clock
	offset atomic.Int64
}

func (c *wallClock) Now() time.Time { return time.Now().Round(0).Add(time.Duration(c.offset.Load())) }

// A rig is the service on a real database, in simulated time that starts at midnight UTC. It is also the
// service's world, in which the prompt "fail" fails and a duration takes that long.
type rig struct {
	*hook.Service
	t     testing.TB
	root  layout.Root
	log   *changelog.Log
	clock *wallClock
	stop  func()

	gone, paused atomic.Bool
	resumed      wait.Broadcast

	mu   sync.Mutex
	told map[string]action.Prompt
	// turns has a line for each prompt that was sent: the time, and the one-word events that it had.
	turns []string
}

func withRig(t *testing.T, test func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer func() { r.stop() }()
		test(r)
	})
}

func newRig(tb testing.TB) *rig {
	r := &rig{t: tb, root: layout.Root(tb.TempDir()), clock: &wallClock{Clock: clockwork.NewRealClock()}, told: map[string]action.Prompt{}}
	r.start()
	return r
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(r.t.Context())
	database := r.root.Database("schedulerd")
	expect.NoError(r.t, os.MkdirAll(filepath.Dir(database), 0o700))
	log, err := changelog.Open(ctx, database, schema.Migrations, func(bool) {})
	expect.NoError(r.t, err)
	service := hook.New(r.root, log, r, r.clock, "https://example.com")
	var running sync.WaitGroup
	running.Go(func() { _ = service.Run(ctx) })
	r.Service, r.log, r.stop = service, log, func() {
		cancel()
		running.Wait()
		expect.NoError(r.t, log.Close())
	}
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

func (r *rig) Members(context.Context, schedule.Holder) ([]string, error) {
	if r.gone.Load() {
		return nil, fault.NotFound("BOT_NOT_FOUND", "It is gone.")
	}
	return nil, nil
}

var oneWordLine = regexp.MustCompile(`(?m)^\w+$`)

func (r *rig) Tell(ctx context.Context, prompt action.Prompt) (string, error) {
	for resumed := r.resumed.Next(); r.paused.Load(); resumed = r.resumed.Next() {
		prompt.Waits(&pb.Fault{Code: "PAUSED"})
		select {
		case <-resumed:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	prompt.Waits(nil)
	r.mu.Lock()
	if _, isKnown := r.told[prompt.ID]; !isKnown {
		r.told[prompt.ID] = prompt
		events := oneWordLine.FindAllString(prompt.Events.GetText(), -1)
		r.turns = append(r.turns, time.Now().UTC().Format(time.TimeOnly)+" "+strings.Join(events, " "))
	}
	r.mu.Unlock()
	if prompt.Text == "fail" {
		return prompt.ID, fault.Upstream("TURN_ERROR", "It failed.")
	}
	if length, err := time.ParseDuration(prompt.Text); err == nil && !wait.For(ctx, length) {
		return "", ctx.Err()
	}
	return prompt.ID, nil
}

func (r *rig) resume() {
	r.paused.Store(false)
	r.resumed.Wake()
}

func (r *rig) request() context.Context { return rpc.NewRequest(r.t.Context()) }

func (r *rig) create(ctx context.Context, fields string) (*pb.Hook, error) {
	request := &pb.CreateHookRequest{Holder: mio}
	expect.NoError(r.t, wire.Decoder{}.Decode(strings.NewReader(fields), request))
	created, err := r.CreateHook(ctx, request)
	return created.GetHook(), err
}

func (r *rig) add(fields string) *pb.Hook {
	r.t.Helper()
	h, err := r.create(r.request(), fields)
	expect.NoError(r.t, err)
	return h
}

func (r *rig) update(h *pb.Hook, fields string) *pb.Hook {
	r.t.Helper()
	request := &pb.UpdateHookRequest{Holder: mio, HookId: h.GetId()}
	expect.NoError(r.t, wire.Decoder{}.Decode(strings.NewReader(fields), request))
	updated, err := r.UpdateHook(r.request(), request)
	expect.NoError(r.t, err)
	return updated.GetHook()
}

func (r *rig) try(ctx context.Context, h *pb.Hook, body, deliveryID string) error {
	_, err := r.ReceiveHookEvent(ctx, &pb.ReceiveHookEventRequest{
		Token:   path.Base(h.GetUrl()),
		Body:    []byte(body),
		Headers: map[string]string{"idempotency-key": deliveryID},
	})
	return err
}

// send lets the service do all that it can after each event.
func (r *rig) send(h *pb.Hook, bodies ...string) {
	r.t.Helper()
	for _, body := range bodies {
		expect.NoError(r.t, r.try(r.request(), h, body, ""))
		synctest.Wait()
	}
}

func (r *rig) pass(length time.Duration) {
	time.Sleep(length)
	synctest.Wait()
}

func (r *rig) turnsAre(want ...string) {
	r.t.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	expect.Equal(r.t, "turns", strings.Join(r.turns, "; "), strings.Join(want, "; "))
}

func (r *rig) events(h *pb.Hook) []*pb.HookEvent {
	r.t.Helper()
	synctest.Wait()
	list, err := r.ListHookEvents(r.request(), &pb.ListHookEventsRequest{Holder: mio, HookId: h.GetId(), Limit: 5000})
	expect.NoError(r.t, err)
	return list.GetEvents()
}

// eventsAre takes lines such as "a waiting PAUSED", newest first.
func (r *rig) eventsAre(h *pb.Hook, want ...string) {
	r.t.Helper()
	var got []string
	for _, e := range r.events(h) {
		got = append(got, strings.TrimSpace(fmt.Sprint(e.GetExcerpt(), " ", wire.Name(e.GetStatus()), " ", e.GetReason())))
	}
	expect.Equal(r.t, "events", strings.Join(got, "; "), strings.Join(want, "; "))
}

func (r *rig) refuses(err error, code string) {
	r.t.Helper()
	if !fault.Is(err, code) {
		r.t.Errorf("got %v, want %s", err, code)
	}
}

func (r *rig) files() []string {
	names, _ := filepath.Glob(r.root.Path("state", "hook-events", "*"))
	return names
}
