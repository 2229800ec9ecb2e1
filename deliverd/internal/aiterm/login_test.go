package aiterm

import (
	"errors"
	"os"
	"testing"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

func TestModelsComeFromTheCLIOrTheFaultSaysWhyNot(t *testing.T) {
	t.Parallel()
	r := newRig(t, codex)
	list, err := r.driver.Models(systest.Context(t), r.Launch)
	expect.NoError(t, err)
	efforts := []string{"low", "high"}
	if want := (&pb.ModelList{Efforts: efforts, Models: []*pb.Model{{Id: "m1", DisplayName: "M1", Efforts: efforts, DefaultEffort: "low"}, {Id: "m2"}}}); !proto.Equal(list, want) {
		t.Errorf("got %v, want %v", list, want)
	}
	r.Launch.Harness = "grok"
	_, err = r.driver.Models(systest.Context(t), r.Launch)
	expect.Equal(t, "the fault", fault.From(err).Code, driver.CodeMissing)
}

func TestALoginIsRelayedAndLeavesNoTerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t, codex)
	ctx, env := systest.Context(t), r.Launch.GetEnv()
	status := func(state driver.LoginState, err error) driver.LoginStatus {
		t.Helper()
		expect.NoError(t, err)
		return state.Status
	}
	r.trouble("logged-out", "")
	expect.Equal(t, "status", status(r.driver.CheckLogin(ctx, codex, env)), driver.LoginBlocked)
	_, err := r.driver.CheckLogin(ctx, "grok", env)
	expect.Equal(t, "the fault", fault.From(err).Code, driver.CodeMissing)

	// The second begins although the CLI is signed in by then.
	for _, c := range []struct {
		code string
		want driver.LoginStatus
	}{{"open sesame", driver.LoginDone}, {"wrong", driver.LoginFailed}} {
		login, err := r.driver.StartLogin(ctx, codex, env)
		expect.NoError(t, err)
		state, err := login.State(ctx)
		expect.NoError(t, err)
		expect.Equal(t, "state", state, driver.LoginState{Status: driver.LoginBlocked, URL: "https://example.com/device", UserCode: "ABCD-1234", InputRequired: true})
		expect.NoError(t, errors.Join(login.Press(ctx, "Enter"), login.Type(ctx, c.code)))
		expect.Equal(t, "status", status(login.State(ctx)), c.want)
		expect.NoError(t, errors.Join(login.Type(ctx, "too late"), login.Close(ctx)))
	}
	expect.Equal(t, "texts typed after a login had ended", r.sends("too late"), 0)
	terminals, _ := os.ReadDir(r.tmp("claude-tmux-sockets"))
	expect.Equal(t, "terminals left", len(terminals), 0)
	expect.Equal(t, "status", status(r.driver.CheckLogin(ctx, codex, env)), driver.LoginDone)

	r.trouble("without", "agent_auth.relogin")
	if _, err := r.driver.StartLogin(ctx, codex, env); !errors.Is(err, driver.ErrNoRelogin) {
		t.Errorf("an Aiterm that ignores relogin gave %v", err)
	}
}
