package drivertest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func stopping(t *testing.T, b *Bot) {
	b.Start()
	if b.terminal {
		walk(t, b,
			step{"AnIdleBotIgnoresIt", stopIdle},
			step{"EndsTheSeatWithItsCommandsAndWhatWaited", stopSeat},
		)
		b.Start()
		walk(t, b, step{"EachMessageOfABurstEndsInOneTurn", burst})
		return
	}
	walk(t, b,
		step{"AnIdleBotIgnoresIt", stopIdle},
		step{"EndsTheTurnsCommandsAndNoOthers", stopCommands},
		step{"EndsATurnThatHasHardlyBegun", stopAtOnce},
	)
	if !b.speaksACP() {
		walk(t, b, step{"EndsWhatWaitedBehindTheTurn", stopSteers}, step{"EachMessageOfABurstEndsInOneTurn", burst})
	}
}

func stopIdle(t *testing.T, b *Bot) {
	expect.NoError(t, b.Seat.Interrupt(systest.Context(t)))
	expect.Equal(t, "answer", b.Chat("still there?").GetAnswer(), "echo: still there?")
}

// inBackground is a call that leaves a command running under the CLI's care.
func (b *Bot) inBackground(command string) string {
	switch b.Launch.GetHarness() {
	case "claude":
		return `[[tool Bash {"run_in_background":true,"command":"` + command + `"}]]`
	case "gemini":
		return `[[tool run_shell_command {"is_background":true,"command":"` + command + `"}]]`
	}
	return `[[tool exec_command {"yield_time_ms":250,"cmd":"` + command + `"}]]`
}

func stopCommands(t *testing.T, b *Bot) {
	b.Chat(b.inBackground(Sleeper("server")) + "[[sh " + Stubborn("daemon") + "]] [[say Serving.]]")
	earlier := []int{b.PID("server"), b.PID("daemon")}

	id, _ := b.Send(b.inBackground(Sleeper("behind")) + "[[sh " + Stubborn("stray") + "; " + Sleeper("sleeper") + "]]")
	commands := []int{b.PID("behind"), b.PID("stray"), b.PID("sleeper")}
	b.stop(id)
	AwaitGone(t, commands...)
	for _, pid := range earlier {
		expect.Equal(t, "an earlier turn's command lives", Exists(pid), true)
	}
}

func stopSteers(t *testing.T, b *Bot) {
	first, _ := b.Send("[[hold first]]")
	expect.NoError(t, b.Model.AwaitHold(systest.Context(t), "first"))
	second, _ := b.Send("[[hold second]]")
	b.stop(first, second)
}

func stopSeat(t *testing.T, b *Bot) {
	first, _ := b.Send("[[sh " + Stubborn("stray") + "; " + Sleeper("sleeper") + "]]")
	commands := []int{b.PID("stray"), b.PID("sleeper")}
	second, _ := b.Send("[[hold second]]")
	b.interrupt(first, second)
	AwaitGone(t, commands...)
	expect.Equal(t, "the seat has ended", b.NextBesideSteps().GetExited() != nil, true)
}

func stopAtOnce(_ *testing.T, b *Bot) {
	id, _ := b.Send("[[hold never]]")
	b.stop(id)
}

// burst sends and stops at uneven moments, to meet the CLI as a turn begins and ends.
func burst(t *testing.T, b *Bot) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"hello", "[[say One.]] [[sleep 0.02]] [[say Two.]]", "[[sh true]]", "[[error 500 1]]"}
	var sent, ended []string
	for range 30 {
		id, _ := b.Send(texts[random.IntN(len(texts))])
		sent = append(sent, id)
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
		if random.IntN(5) == 0 && !b.terminal {
			expect.NoError(t, b.Seat.Interrupt(systest.Context(t)))
		}
	}
	for len(ended) < len(sent) {
		ended = append(ended, b.Turn().GetDeliveryIds()...)
	}
	expect.Equal(t, "deliveries", slices.Sorted(slices.Values(ended)), slices.Sorted(slices.Values(sent)))
}

// stop interrupts, and checks that the deliveries fail and that the conversation goes on.
func (b *Bot) stop(deliveries ...string) {
	b.t.Helper()
	b.interrupt(deliveries...)
	expect.Contains(b.t, "the next answer", b.Chat("are you there?").GetAnswer(), "echo: ")
}

func (b *Bot) interrupt(deliveries ...string) {
	b.t.Helper()
	expect.NoError(b.t, b.Seat.Interrupt(systest.Context(b.t)))
	var ended []string
	for len(ended) < len(deliveries) {
		turn := b.Turn()
		expect.Equal(b.t, "failure", turn.GetFailure().GetCode(), driver.CodeStopped)
		expect.Equal(b.t, "answer", turn.GetAnswer(), "")
		ended = append(ended, turn.GetDeliveryIds()...)
	}
	expect.Equal(b.t, "deliveries", ended, deliveries)
}
