package aiterm

import (
	"context"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/driver/drivertest"
	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

// commands would each leave a file, if a shell ran them.
const commands = "touch ran\n$(touch ran) `touch ran`\n'\nEND\nEOF\n\x03touch ran"

func (r *rig) killCLI() {
	r.t.Helper()
	r.Chat("[[sh echo $PPID >cli]]")
	expect.NoError(r.t, syscall.Kill(r.PID("cli"), syscall.SIGKILL))
	drivertest.AwaitGone(r.t, r.PID("cli"))
}

func TestNothingIsTypedIntoTheShellThatADeadCLILeaves(t *testing.T) {
	t.Parallel()
	r := newRig(t, claude)
	r.driver.poll = defaultPoll // No patrol may find it first.
	r.Start()
	r.killCLI()

	r.refused(message(commands), driver.CodeSeatClosed)
	expect.Equal(t, "sends", r.sends("touch ran"), 0)
	expect.Contains(t, "the reason", r.exits(), "harness_exited")
	expect.Equal(t, "the shell is left", r.hasSession(), false)
}

func TestAShellThatGetsAMessageAllTheSameRunsNoneOfIt(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	r.trouble("cli-dies", "")
	r.Send(commands)
	r.exits()
	expect.Equal(t, "sends", r.sends("touch ran"), 1)
	expect.Equal(t, "the shell ran it", r.Has("ran"), false)
}

func TestARefusalThatTypedNothingSaysSoAndLeavesTheSeat(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	for refusal, code := range map[string]string{
		"not-ready": "BOT_INPUT_NOT_READY", "limit-dialog": "BOT_INPUT_NOT_READY",
		"menu": "BOT_INPUT_NOT_READY", "busy": "BOT_SEND_BUSY",
	} {
		r.trouble("refuse", refusal)
		input := message("after " + refusal + ".")
		expect.Contains(t, "the fault", r.refused(input, code), "was not sent", "send it again")
		expect.Equal(t, "sends", r.sends(input.GetText()), 1)
	}
	r.trouble("refuse", "hook")
	expect.Contains(t, "the fault", r.refused(message("hooked"), driver.CodeTurnError), "hook")
	expect.Equal(t, "answer", r.Chat("hello").GetAnswer(), "echo: hello")
}

func TestAMissingSeatGetsNothingInAnyOfItsShapes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ harness, trouble string }{
		"registration lost": {codex, "unregistered"},
		"session gone":      {claude, "session-dies"},
	} {
		t.Run(name, func(t *testing.T) {
			r := startRig(t, c.harness)
			r.Chat("hello")
			r.trouble(c.trouble, "")
			r.refused(message("anybody?"), driver.CodeSeatClosed)
			r.exits()
			expect.Equal(t, "a session is left", r.hasSession(), false)
			expect.Equal(t, "requests to the model", len(r.Model.Requests()), 1)
		})
	}
}

func TestTextThatMayHaveBeenTypedIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	for _, trouble := range [][2]string{{"refuse", "steer"}, {"refuse", "quoting"}, {"die", "after"}, {"die", "before"}} {
		first := r.hold(trouble[1])
		r.trouble(trouble[0], trouble[1])
		input := message("steered, " + trouble[1])
		r.refused(input, driver.CodeUncertain)
		if trouble[1] == "before" {
			r.Leave()
			doubted := r.Seat.(*seat).Sent.DoubtedAt
			r.adopt()
			_, err := r.Seat.Confirm(systest.Context(t), input)
			expect.Equal(t, "Confirm", fault.From(err).Code, driver.CodeUncertain)
			expect.Equal(t, "the next deliverd went on with the same wait", !doubted.IsZero() && doubted.Equal(r.Seat.(*seat).Sent.DoubtedAt), true)
		}
		expect.Equal(t, "sends", r.sends(input.GetText()), 1)
		r.Model.Release(trouble[1])
		expect.Equal(t, "deliveries", r.Turn().GetDeliveryIds(), []string{first})
	}
}

func TestADispatchWhoseReceiptIsLostIsFoundAndAnswered(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	for _, trouble := range [][2]string{{"die", "after"}, {"refuse", "unheard-of"}} {
		r.trouble(trouble[0], trouble[1])
		expect.Equal(t, "answer", r.Chat(trouble[1]).GetAnswer(), "echo: "+trouble[1])
		expect.Equal(t, "sends", r.sends(trouble[1]), 1)
	}

	release, input := r.trouble("hold-receipt", ""), message("as deliverd died")
	dying, die := context.WithCancel(t.Context())
	go func() {
		_, _ = r.Model.Await(dying, func(request *scripted.Request) bool { return request.Prompt() == input.GetText() })
		die()
	}()
	_, err := r.Seat.Send(dying, input)
	expect.Equal(t, "the cut-off send", fault.From(err).Code, driver.CodeUncertain)
	r.Leave()
	release()
	r.adopt()
	_, err = r.Seat.Confirm(systest.Context(t), input)
	expect.NoError(t, err)
	turn := r.Turn()
	expect.Equal(t, "deliveries", turn.GetDeliveryIds(), []string{input.GetDeliveryId()})
	expect.Equal(t, "answer", turn.GetAnswer(), "echo: as deliverd died")
	expect.Equal(t, "sends", r.sends(input.GetText()), 1)

	// deliverd can also die between its claim and the send.
	_, err = r.Seat.Confirm(systest.Context(t), message("never typed"))
	expect.NoError(t, err)
	expect.Equal(t, "answer", r.Turn().GetAnswer(), "echo: never typed")
}

func TestTextOverTheLimitGoesAsAFileAndALongAnswerComesWhole(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	long := strings.Repeat("あ", 22_000)
	named := regexp.MustCompile(`/\S+\.txt$`).FindString(r.Chat(long).GetAnswer())
	expect.Equal(t, "the file", systest.ReadFile(t, named), long)

	lines := strings.Repeat("a line\n", 200) + "the end"
	expect.Equal(t, "answer", r.Chat(lines).GetAnswer(), "echo: "+lines)

	expect.NoError(t, r.Seat.Close(systest.Context(t)))
	r.exits()
	_, err := os.Stat(named)
	expect.Equal(t, "the file goes with the seat", os.IsNotExist(err), true)
}

func TestTextLeftInTheInputBoxFailsAndJoinsNoLaterMessage(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	r.trouble("residue", "")
	expect.Equal(t, "failure", r.Chat("stuck").GetFailure().GetCode(), driver.CodeUncertain)
	expect.Contains(t, "the reason", r.exits(), "input box")
	expect.Equal(t, "sends", r.sends("stuck"), 1)
}

func TestASeatWhoseToolsHaveMovedIsReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, codex, testenv.Throughline...)
	r.driver.ToolsAt = "http://127.0.0.1:4181/mcp"
	r.Start()
	r.Leave()
	r.adopt()
	r.refused(message("hello"), driver.CodeSeatClosed)
	expect.Equal(t, "sends", r.sends("hello"), 0)
}
