package aiterm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"bellteam/deliverd/internal/clihome"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/driver/drivertest"
	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
	pb "bellteam/proto/bellteam/v1"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// newDrivers gives the driver as each new deliverd on one data folder has it.
func newDrivers(t *testing.T, programs ...string) func() *Driver {
	t.Cleanup(removeDeadLinks) // It runs after the test's folders have gone.
	dir, path := t.TempDir(), testenv.StandIns(t, slices.Concat(testenv.Aiterm, programs)...)+":"+testenv.SystemPath
	return func() *Driver { return &Driver{Dir: dir, Env: []string{"PATH=" + path}, poll: 100 * time.Millisecond} }
}

// removeDeadLinks removes what shortPathTo has made for the tests that have ended.
func removeDeadLinks() {
	links, _ := filepath.Glob("/tmp/bellteam-????????????????") // Only a bad pattern fails.
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && strings.Contains(target, "/Test") && !systest.Exists(target) {
			_ = os.Remove(link)
		}
	}
}

// configuring does what the launcher does before the driver's Launch, for a bot whose HOME is also the owner's.
type configuring struct{ *Driver }

func (d configuring) Launch(ctx context.Context, launch *pb.Launch) (driver.Seat, bool, error) {
	if Supports(launch.GetHarness()) {
		if err := Configure(clihome.Home{Env: d.at(placeOf(launch.GetEnv()))}, launch); err != nil {
			return nil, false, err
		}
	}
	return d.Driver.Launch(ctx, launch)
}

// installThroughline does what the stand-in's `throughline install` does.
func installThroughline(t *testing.T, b *drivertest.Bot) {
	systest.Plant(t, filepath.Join(b.Home, ".claude", "hooks", "throughline"), "")
}

// A rig is a bot on the stand-in.
type rig struct {
	*drivertest.Bot
	t         *testing.T
	driver    *Driver
	newDriver func() *Driver
}

func newRig(t *testing.T, harness string, programs ...string) *rig {
	t.Helper()
	r := &rig{t: t, newDriver: newDrivers(t, programs...)}
	r.driver = r.newDriver()
	r.Bot = drivertest.NewBot(t, configuring{r.driver}, harness)
	installThroughline(t, r.Bot)
	return r
}

func startRig(t *testing.T, harness string, programs ...string) *rig {
	t.Helper()
	r := newRig(t, harness, programs...)
	r.Start()
	return r
}

func (r *rig) tmp(names ...string) string {
	return filepath.Join(r.Home, "tmp", filepath.Join(names...))
}

// trouble is one of those in standin/troubles.go.
func (r *rig) trouble(name, detail string) (end func()) {
	expect.NoError(r.t, os.MkdirAll(r.tmp("aiterm-troubles"), 0o700))
	expect.NoError(r.t, os.WriteFile(r.tmp("aiterm-troubles", name), []byte(detail), 0o600))
	return func() { expect.NoError(r.t, os.Remove(r.tmp("aiterm-troubles", name))) }
}

type call struct {
	Tool      string
	Arguments object
	PID       int
}

func (r *rig) calls(tool string) (calls []call) {
	logged, _ := os.ReadFile(r.tmp("aiterm-calls.jsonl"))
	for line := range bytes.Lines(logged) {
		var c call
		if json.Unmarshal(line, &c) == nil && c.Tool == tool {
			calls = append(calls, c)
		}
	}
	return calls
}

func (r *rig) lastCall(tool string) call {
	calls := r.calls(tool)
	return calls[len(calls)-1]
}

// sends counts the calls of pty_send with this in their text.
func (r *rig) sends(text string) int {
	return len(slices.DeleteFunc(r.calls("pty_send"), func(c call) bool { return !strings.Contains(fmt.Sprint(c.Arguments["text"]), text) }))
}

func message(text string) *pb.Input { return &pb.Input{DeliveryId: uuid.NewString(), Text: text} }

// refused is Send for an input that must fail with a code. It returns the sentence.
func (r *rig) refused(input *pb.Input, code string) string {
	r.t.Helper()
	_, err := r.Seat.Send(systest.Context(r.t), input)
	if !fault.Is(err, code) {
		r.t.Fatalf("the send gave %v, want %s", err, code)
	}
	return fault.From(err).Message
}

// adopt goes on as the next deliverd does, after Leave.
func (r *rig) adopt() {
	r.t.Helper()
	seat, err := r.newDriver().Adopt(systest.Context(r.t), r.Launch.GetSeatId(), r.Launch.GetId())
	expect.NoError(r.t, err)
	r.Follow(seat)
}

// sendUnwatched is Send after Leave: no waiter runs until the next adopt.
func (r *rig) sendUnwatched(text string) (id string) {
	r.t.Helper()
	seat, err := r.newDriver().Adopt(systest.Context(r.t), r.Launch.GetSeatId(), r.Launch.GetId())
	expect.NoError(r.t, err)
	defer seat.Release()
	input := message(text)
	_, err = seat.Send(systest.Context(r.t), input)
	expect.NoError(r.t, err)
	return input.GetDeliveryId()
}

func (r *rig) hold(name string) (id string) {
	r.t.Helper()
	id, _ = r.Send("[[hold " + name + "]] [[say " + name + " done]]")
	expect.NoError(r.t, r.Model.AwaitHold(systest.Context(r.t), name))
	return id
}

// awaitScreen waits until the stand-in's pane shows a text, which needs no deliverd.
func (r *rig) awaitScreen(text string) {
	r.t.Helper()
	looking := r.driver.alone(r.Launch.GetEnv())
	defer looking.close()
	systest.Eventually(r.t, func() error {
		var read struct{ Text string }
		err := looking.call(r.t.Context(), "pty_read", object{"session_id": r.Launch.GetSeatId(), "screen": true}, &read)
		if err == nil && !strings.Contains(read.Text, text) {
			err = fmt.Errorf("the screen lacks %q: %s", text, read.Text)
		}
		return err
	})
}

func (r *rig) hasSession() bool {
	_, err := os.Stat(r.tmp("claude-tmux-sockets", r.Launch.GetSeatId()+".json"))
	return err == nil
}

func (r *rig) exits() string {
	r.t.Helper()
	last, err := r.End()
	expect.NoError(r.t, err)
	expect.Equal(r.t, "the last event", last.GetExited().GetReason().GetCode(), driver.CodeExited)
	return last.GetExited().GetReason().GetMessage()
}
