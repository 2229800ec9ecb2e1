package hook_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/trash"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func TestAWindowRunsFromItsFirstEventAcrossARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"p", "windowSeconds":90}`)
		r.send(h, "a")
		r.pass(time.Minute)
		r.restart()
		r.send(h, "b")
		r.eventsAre(h, "b waiting HOOK_GATHERING", "a waiting HOOK_GATHERING")
		r.pass(time.Minute)
		r.send(h, "c")
		r.stop()
		r.pass(time.Hour)
		r.start()
		r.turnsAre("00:01:30 a b", "01:02:00 c")
	})
}

func TestEventsThatComeDuringATurnShareTheNext(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"1m"}`)
		r.send(h, "a", "b", "c")
		r.restart()
		r.eventsAre(h, "c waiting HOOK_IN_LINE", "b waiting HOOK_IN_LINE", "a running")
		r.update(h, `{"prompt":"fail"}`)
		r.pass(time.Hour)
		r.turnsAre("00:00:00 a", "00:01:00 b c")
		r.eventsAre(h, "c failed TURN_ERROR", "b failed TURN_ERROR", "a delivered")
	})
}

func TestTheHourlyLimitHoldsEventsButNotATest(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"p", "turnsPerHour":2}`)
		r.send(h, "a")
		r.pass(10 * time.Minute)
		r.send(h, "b", "c", "d")
		r.restart()
		r.eventsAre(h, "d waiting HOOK_RATE_REACHED", "c waiting HOOK_RATE_REACHED", "b delivered", "a delivered")
		r.pass(55 * time.Minute)
		_, err := r.TestHook(r.request(), &pb.TestHookRequest{Holder: mio, HookId: "N", Body: "e"})
		expect.NoError(r.t, err)
		r.turnsAre("00:00:00 a", "00:10:00 b", "01:00:00 c d", "01:05:00 e")
	})
}

func TestAClockThatRanAheadHoldsNothingUp(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"p", "turnsPerHour":1}`)
		r.clock.offset.Store(int64(365 * 24 * time.Hour))
		r.send(h, "a", "b")
		r.clock.offset.Store(0)
		r.pass(time.Minute)
		r.turnsAre("00:00:00 a", "00:01:00 b")
	})
}

func TestSwitchingOffCancelsWhatWaitsAndLetsATurnFinish(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"1m"}`)
		r.send(h, "a", "b")
		r.update(h, `{"enabled":false}`)
		r.send(h, "c")
		r.pass(time.Hour)
		r.eventsAre(h, "c ignored HOOK_DISABLED", "b cancelled HOOK_SWITCHED_OFF", "a delivered")

		r.update(h, `{"enabled":true}`)
		r.paused.Store(true)
		r.send(h, "d", "e")
		expect.Equal(r.t, "waiting", r.update(h, `{"enabled":false}`).GetWaiting(), 0)
		r.resume()
		r.turnsAre("00:00:00 a")
	})
}

func TestADeliveryIDCountsOnceItsEventIsTaken(t *testing.T) {
	withRig(t, func(r *rig) {
		h, other := r.add(`{"name":"n", "prompt":"p", "filter":["text = b"]}`), r.add(`{"name":"other", "prompt":"p"}`)
		expect.NoError(r.t, r.try(r.request(), h, "a", "1"))
		r.update(h, `{"filter":[]}`)
		call := r.request()
		expect.NoError(r.t, r.try(call, h, "a", "1"), r.try(call, h, "a", "1"))
		r.restart()
		expect.NoError(r.t, r.try(r.request(), h, "a", "1"), r.try(r.request(), other, "z", "1"))
		r.eventsAre(h, "a ignored HOOK_REPEAT", "a delivered", "a ignored HOOK_FILTERED")
		r.eventsAre(other, "z delivered")
	})
}

func TestANoisySenderIsBoundedAndCrowdsNothingOut(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"p", "filter":["text != noise"]}`)
		r.send(h, "news")
		for range 299 {
			r.send(h, "noise")
		}
		r.refuses(r.try(r.request(), h, "more", ""), "RATE_LIMITED")
		events := r.events(h)
		expect.Equal(r.t, "events kept", len(events), 101)
		expect.Equal(r.t, "the newest", events[0].GetReason(), "RATE_LIMITED")
		expect.Equal(r.t, "the oldest", events[100].GetExcerpt(), "news")

		r.pass(time.Minute)
		r.paused.Store(true)
		large := strings.Repeat("a ", 1<<19)
		r.update(h, `{"filter":[]}`)
		for range 16 {
			r.send(h, large)
		}
		r.refuses(r.try(r.request(), h, "more", "1"), "RATE_LIMITED")
		r.resume()
		r.pass(time.Second)
		expect.NoError(r.t, r.try(r.request(), h, "more", "1"))
		r.turnsAre("00:00:00 news", "00:01:00 ", "00:01:00 ", "00:01:01 more")
		for _, prompt := range r.told {
			if length := len(prompt.Events.GetText()); length > 32_000 {
				r.t.Errorf("a turn has %d bytes of events", length)
			}
		}
	})
}

func TestRequestsWithoutTheSignatureUseUpNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"p", "signed":true}`)
		for range 400 {
			r.refuses(r.try(r.request(), h, "a", ""), "HOOK_SIGNATURE_MISSING")
		}
		expect.Equal(r.t, "refusals shown", len(r.events(h)), 10)
		expect.Equal(r.t, "the secret", r.update(h, `{"signed":false}`).GetSettings().GetSigningSecret(), "")
		r.send(h, "b")
		r.turnsAre("00:00:00 b")
	})
}

func TestAHookStaysWhileItsBotIsInTheTrashAndThenLeavesNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		h := r.add(`{"name":"n", "prompt":"p"}`)
		for n := range 12 {
			expect.NoError(r.t, r.try(r.request(), h, strings.Repeat("long ", 10_000)+"end", fmt.Sprint(n)))
			r.pass(2 * time.Hour)
		}
		expect.Equal(r.t, "files kept", len(r.files()), 10)
		whole, err := os.ReadFile(r.files()[0])
		expect.NoError(r.t, err)
		expect.Mentions(r.t, string(whole), "untrusted", "long end")

		rows := func() int {
			count, err := sqlite.One[int](r.t.Context(), r.log, `SELECT (SELECT count(*) FROM hooks) + (SELECT count(*) FROM hook_events)
				+ (SELECT count(*) FROM hook_turns) + (SELECT count(*) FROM hook_receipts)`)
			expect.NoError(r.t, err)
			return count
		}
		before, inTrash := rows(), r.root.Path("trash", "bots", "mio")
		expect.NoError(r.t, os.MkdirAll(inTrash, 0o700))
		r.gone.Store(true)
		_, err = r.CheckHookToken(r.request(), &pb.CheckHookTokenRequest{Token: path.Base(h.GetUrl())})
		r.refuses(err, "HOOK_NOT_FOUND")
		r.pass(trash.Life + 2*time.Hour)
		expect.Equal(r.t, "rows in the trash", rows(), before)
		expect.NoError(r.t, os.Remove(inTrash))
		r.pass(time.Hour)
		expect.Equal(r.t, "rows and files left", rows()+len(r.files()), 0)
	})
}

func TestTheOwnersCallsAreSafeToRepeat(t *testing.T) {
	withRig(t, func(r *rig) {
		var made, renewed [2]*pb.Hook
		creating, renewing, trying, deleting := r.request(), r.request(), r.request(), r.request()
		for i := range 2 {
			var err error
			made[i], err = r.create(creating, `{"name":"n", "prompt":"p", "signingSecret":"mine"}`)
			expect.NoError(r.t, err)
		}
		for i := range 2 {
			answer, err := r.ReplaceHookSecret(renewing, &pb.ReplaceHookSecretRequest{Holder: mio, HookId: "n"})
			_, untested := r.TestHook(trying, &pb.TestHookRequest{Holder: mio, HookId: "n", Body: "a"})
			expect.NoError(r.t, err, untested)
			renewed[i] = answer.GetHook()
		}
		secrets := func(h *pb.Hook) string { return h.GetUrl() + " " + h.GetSettings().GetSigningSecret() }
		expect.Equal(r.t, "made again", secrets(made[1]), made[0].GetUrl()+" mine")
		expect.Equal(r.t, "renewed again", secrets(renewed[1]), secrets(renewed[0]))
		expect.Equal(r.t, "length of the new secret", len(renewed[0].GetSettings().GetSigningSecret()), 26)
		r.refuses(r.try(r.request(), made[0], "b", ""), "HOOK_NOT_FOUND")
		r.turnsAre("00:00:00 a")
		for range 2 {
			_, err := r.DeleteHook(deleting, &pb.DeleteHookRequest{Holder: mio, HookId: "n"})
			expect.NoError(r.t, err)
		}
		_, err := r.DeleteHook(r.request(), &pb.DeleteHookRequest{Holder: mio, HookId: "n"})
		r.refuses(err, "HOOK_NOT_FOUND")
	})
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	withRig(t, func(r *rig) {
		r.add(`{"name":"Taken", "prompt":"p"}`)
		for fields, code := range map[string]string{
			`{}`:                              "HOOK_NAME_INVALID",
			`{"name":"a\nb", "prompt":"p"}`:   "HOOK_NAME_INVALID",
			`{"name":" taken", "prompt":"p"}`: "HOOK_NAME_TAKEN",
			`{"name":"n", "prompt":" "}`:      "HOOK_PROMPT_INVALID",
			`{"name":"n", "prompt":"p", "windowSeconds":-1}`: "HOOK_WINDOW_INVALID",
			`{"name":"n", "prompt":"p", "turnsPerHour":0}`:   "HOOK_RATE_INVALID",
			`{"name":"n", "prompt":"p", "filter":["a"]}`:     "HOOK_FILTER_INVALID",
			`{"name":"n", "prompt":"p", "targets":["mio"]}`:  "ROOM_MEMBERS_INVALID",
		} {
			_, err := r.create(r.request(), fields)
			r.refuses(err, code)
		}
	})
}

func TestEachEventGoesOnceAndInOrderWhateverHappensBetween(t *testing.T) {
	withRig(t, func(r *rig) {
		random, h := rand.New(rand.NewPCG(1, 2)), r.add(`{"name":"n", "prompt":"20s", "windowSeconds":10, "turnsPerHour":3}`)
		var sent, got []string
		for n := range 150 {
			switch random.IntN(10) {
			case 0:
				r.restart()
			case 1:
				r.paused.Store(true)
			case 2, 3:
				r.resume()
			case 4, 5:
				r.pass(time.Duration(random.IntN(900)) * time.Second)
			default:
				sent = append(sent, fmt.Sprint("e", n))
				for range 1 + random.IntN(2) {
					expect.NoError(r.t, r.try(r.request(), h, sent[len(sent)-1], sent[len(sent)-1]))
				}
			}
		}
		r.resume()
		r.pass(3 * time.Hour)
		var times []time.Time
		for i, turn := range r.turns {
			words := strings.Fields(turn)
			at, err := time.Parse(time.TimeOnly, words[0])
			expect.NoError(r.t, err)
			if got, times = append(got, words[1:]...), append(times, at); i >= 3 && at.Sub(times[i-3]) < time.Hour {
				r.t.Errorf("four turns came within an hour: %v", r.turns[i-3:i+1])
			}
		}
		expect.Equal(r.t, "events", strings.Join(got, " "), strings.Join(sent, " "))
	})
}

// BenchmarkBurst stores a burst of events of 10 KB, as a window gathers them.
func BenchmarkBurst(b *testing.B) {
	body := `{"action":"opened", "text":"` + strings.Repeat("word ", 2000) + `"}`
	for _, size := range []int{30, 300} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r := newRig(b)
			defer r.stop()
			for b.Loop() {
				h := r.add(fmt.Sprintf(`{"name":"%d", "prompt":"p", "windowSeconds":3600, "filter":["action = opened"]}`, rand.Int()))
				for n := range size {
					expect.NoError(b, r.try(r.request(), h, body, fmt.Sprint(n)))
				}
				_, err := r.DeleteHook(r.request(), &pb.DeleteHookRequest{Holder: mio, HookId: h.GetId()})
				expect.NoError(b, err)
			}
		})
	}
}
