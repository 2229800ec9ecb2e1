package chats_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/test/systest"
)

func TestStopEndsTheTurnAndItsCommandAndTheConversationGoesOn(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		s.Do("POST "+bot.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":false}`)
		gate := systest.NewGate(t)
		gate.Open()
		bot.Send("[[sh echo $$ > pid; " + gate.Command + "; exec sleep 600]]")
		gate.Await()
		pid, _ := strconv.Atoi(strings.TrimSpace(systest.ReadFile(t, filepath.Join(bot.Dir, "pid"))))

		s.Do("POST "+bot.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":true}`)

		systest.Eventually(t, func() error {
			if syscall.Kill(pid, 0) == nil {
				return fmt.Errorf("the command, process %d, still runs", pid)
			}
			return nil
		})
		bot.AwaitIdle()
		bot.Send("and now?")
		bot.ChatIs("owner (failed STOPPED): *", "error STOPPED: *", "owner: and now?", "bot: echo: and now?")
	})
}

func TestADeletedBotsLastTurnCanBeStopped(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	bot.Send("[[hold work]]")
	s.AwaitHold("work")
	seat := bot.SeatPID()
	s.Do("DELETE "+bot.Path, nil).Has(http.StatusAccepted)

	s.Do("POST "+bot.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":true}`)

	systest.Eventually(t, func() error { return systest.Ended(t, systest.Process{PID: seat}) })
	s.Do("POST "+bot.Path+"/stop", nil).Refuses(http.StatusNotFound, "BOT_NOT_FOUND")
}

func TestPauseHoldsAllButTheOwnerAcrossARestartAndResumingKeepsTheOrder(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	sender, first, second := s.CreateBot("Sender", "claude"), s.CreateBot("First", "claude"), s.CreateBot("Second", "claude")
	s.Get("/api/control").Is(`{"paused":false, "chainLimit":30, "maxWorking":0}`)
	s.Do("PATCH /api/control", `{"chainLimit":0}`).Refuses(http.StatusBadRequest, "CONTROL_CHAIN_LIMIT_INVALID")
	s.Do("PATCH /api/control", `{"pause":true}`).Refuses(http.StatusBadRequest, "CONTROL_FIELD_INVALID", "pause")
	s.SetControl(`{"paused":true}`)
	send := func(to *systest.Bot, text string) string {
		return sender.Seat().Call("sendmessage", systest.Object{"target": to.ID, "message": text}).
			Is(`{"delivery":"queued", "reason":"PAUSED"}`).Text("delivery_id")
	}
	early := send(second, "one")
	late := send(first, "two")
	s.Do("DELETE /api/queue/"+send(first, "never"), nil).Has(http.StatusOK)

	s.Stop()
	s.Start()
	first.Send("from the owner")
	first.AwaitItem(`{"message":"echo: from the owner"}`)
	s.Get("/api/queue").Is(`{"items":[{"id":%q, "status":"queued", "reason":"PAUSED", "reasonMessage":"*paused*"}, {"id":%q}]}`, early, late)

	stream := s.DetailEvents()
	s.SetControl(`{"paused":false}`)
	// The older message goes first, though its bot has to be launched and the other is ready.
	stream.Await("item", `{"item":{"id":%q, "delivery":"running"}}`, early)
	stream.Await("item", `{"item":{"id":%q, "delivery":"running"}}`, late)
	first.ChatIs("from Sender: two", "from Sender (failed CANCELLED): never", "owner: from the owner", "bot: *", "interim: echo: two")
	s.Do("DELETE /api/queue/"+late, nil).Refuses(http.StatusConflict, "DELIVERY_NOT_QUEUED")
}

func TestBotsThatAnswerEachOtherForEverHaltWithOneCard(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	a, b := s.CreateBot("A", "claude"), s.CreateBot("B", "codex")
	s.Model.Alias("thanks, A", systest.Tell(b, "thanks, B"))
	s.Model.Alias("thanks, B", systest.Tell(a, "thanks, A"))
	s.SetControl(`{"chainLimit":3}`)
	haltsAfter := func(messages int) (card string) {
		systest.Eventually(t, func() error {
			return s.Get("/api/queue").Fits(`{"items":[{"status":"queued", "reason":"LOOP_BRAKE"}]}`)
		})
		// The first "thanks" is the owner's.
		if heard := s.TimesAsked("thanks, A") + s.TimesAsked("thanks, B") - 1; heard != messages {
			t.Fatalf("the model got %d of the bots' messages, want %d", heard, messages)
		}
		return s.Get("/api/cards").Is(`{"cards":[{"kind":"loop_brake", "options":["continue","drop"], "detail":"%s\n%s"}]}`, a.ID, b.ID).Text("cards.0.id")
	}

	a.Send("thanks, A")
	s.Do("POST /api/cards/"+haltsAfter(3)+"/answer", `{"choice":"continue"}`).Has(http.StatusOK)
	systest.Eventually(t, func() error { return s.Get("/api/cards").Fits(`{"cards":[{}]}`) })
	s.Do("POST /api/cards/"+haltsAfter(6)+"/answer", `{"choice":"drop"}`).Has(http.StatusOK)
	b.AwaitItem(`{"delivery":"failed", "reason":"CHAIN_DROPPED"}`)

	// The owner's next message begins a chain of its own, and an ordinary hand-off is left alone.
	// B writes back only when A has answered, or its message could join that turn.
	a.Ask(systest.Tell(b, "[[hold back]] "+systest.Tell(a, "done")))
	s.Model.Release("back")
	a.AwaitItem(`{"message":"done", "delivery":"delivered"}`)
	s.Get("/api/cards").Is(`{"cards":[]}`)
}

func TestFanOutCountsAgainstOneChain(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	a, b, c := s.CreateBot("A", "claude"), s.CreateBot("B", "claude"), s.CreateBot("C", "claude")
	s.SetControl(`{"chainLimit":1}`)
	a.Send(systest.Tell(b, "one") + systest.Tell(c, "two") + systest.Tell(b, "three"))
	systest.Eventually(t, func() error {
		return s.Get("/api/queue").Fits(`{"items":[{"message":"two", "reason":"LOOP_BRAKE"}, {"message":"three", "reason":"LOOP_BRAKE"}]}`)
	})
	card := s.Get("/api/cards").Is(`{"cards":[{"kind":"loop_brake"}]}`).Text("cards.0.id")
	c.Summary().Is(`{"online":false}`)
	s.Do("POST /api/cards/"+card+"/answer", `{"choice":"continue"}`).Has(http.StatusOK)
	s.AwaitQueue(`{"message":"three", "reason":"LOOP_BRAKE"}`)
}

// startSubscribed starts a server whose Claude Code believes that it has a subscription, since it
// reports limits only then.
func startSubscribed(t *testing.T) *systest.Server {
	s := systest.New(t)
	s.Flags, s.Env = []string{"--permissions", "auto"}, append(s.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=scripted")
	s.Start()
	return s
}

func TestAUsageLimitHoldsOnlyItsCLIWithOneNoticeAndTheBotCarriesOn(t *testing.T) {
	t.Parallel()
	for limited, other := range map[string]string{"claude": "codex", "codex": "claude"} {
		t.Run(limited, func(t *testing.T) {
			t.Parallel()
			s := startSubscribed(t)
			hit, waiting, free := s.CreateBot("Hit", limited), s.CreateBot("Waiting", limited), s.CreateBot("Free", other)
			reset := time.Now().Add(time.Hour).UTC().Truncate(time.Minute)
			s.Do("PATCH /api/owner", `{"timezone":"UTC"}`).Has(http.StatusOK)

			s.Model.SpendPlan(reset)
			hit.Send("work")
			hit.AwaitItem(`{"message":"work", "delivery":"failed", "reason":"AITERM_TURN_RATE_LIMITED"}`)
			s.Model.SpendPlan(time.Time{})
			waiting.Send("later").Is(`{"delivery":"queued", "reason":"USAGE_LIMIT"}`)
			free.Ask("now")
			s.Get("/api/notices").Is(`{"notices":[{"code":"USAGE_LIMIT", "message":"*%s*"}]}`, reset.Format("2006-01-02 15:04"))
			s.Get("/api/usage").Is(`{"subscriptions":[{"harness":%q, "limitedUntil":%q, "windows":[{"name":"five_hour", "usedPercent":100}]}]}`,
				limited, reset.Format("2006-01-02T15:04:05.000Z"))
			waiting.Summary().Is(`{"online":false, "working":false, "limitedUntil":%q}`, reset.Format("2006-01-02T15:04:05.000Z"))
			free.Summary().Is(`{"limitedUntil":"<absent>"}`)

			s.Do("DELETE /api/usage/limits/"+limited, nil).Has(http.StatusOK)
			hit.ChatIs("owner (failed *): work", "error AITERM_TURN_RATE_LIMITED: *", "from BellTeam: *Carry on*", "bot: echo: *Carry on*")
			waiting.ChatIs("owner: later", "bot: echo: later")
			s.Get("/api/notices").Is(`{"notices":[]}`)
		})
	}
}

func TestOneModelsLimitHoldsOnlyThatModelsBots(t *testing.T) {
	t.Parallel()
	// Each spent model is its CLI's default, which the first bot uses without naming it.
	for harness, c := range map[string]struct{ spent, named, other string }{
		"claude": {spent: "sonnet", named: "claude-sonnet-5-6", other: "opus"},
		"codex":  {spent: "gpt-6.3-astra", named: "gpt-6.3-astra", other: "gpt-5.5"},
	} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s := startSubscribed(t)
			hit, named, free := s.CreateBot("Hit", harness), s.CreateBot("Named", harness), s.CreateBot("Free", harness)
			named.Update(systest.Object{"model": c.named})
			free.Update(systest.Object{"model": c.other})
			reset := time.Now().Add(72 * time.Hour).UTC().Truncate(time.Minute)
			s.Model.SpendModel(c.spent, reset)

			hit.Send("work")
			hit.AwaitItem(`{"message":"work", "delivery":"failed"}`)
			hit.Send("more").Is(`{"delivery":"queued", "reason":"USAGE_LIMIT"}`)
			named.Send("later").Is(`{"delivery":"queued", "reason":"USAGE_LIMIT"}`)
			free.Ask("now")

			s.Get("/api/notices").Is(`{"notices":[{"code":"USAGE_LIMIT", "message":"*limit for %s.*"}]}`, c.spent)
			s.Get("/api/usage").Is(`{"subscriptions":[{"limitedUntil":null, "modelLimits":[{"model":%q, "limitedUntil":%q}]}]}`,
				c.spent, reset.Format("2006-01-02T15:04:05.000Z"))

			named.Update(systest.Object{"model": c.other})
			named.ChatIs("owner: later", "bot: echo: later")

			s.Model.SpendModel(c.spent, time.Time{})
			s.Do("DELETE /api/usage/limits/"+harness, nil).Has(http.StatusOK)
			hit.AwaitItem(`{"message":"more", "delivery":"delivered"}`)
			s.Get("/api/notices").Is(`{"notices":[]}`)
		})
	}
}

func TestCodexsWindowsAreKeptByBucket(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "codex")
	s.Model.SetHeader("x-codex-primary-used-percent", "20")
	s.Model.SetHeader("x-codex-primary-window-minutes", "300")
	bot.Ask("one")

	s.Model.SpendModel("gpt", time.Now().Add(time.Hour))
	bot.Send("two")

	bot.AwaitItem(`{"message":"two", "delivery":"failed"}`)
	s.Get("/api/usage").Is(`{"subscriptions":[{"windows":[
		{"name":"five_hour", "model":"<absent>", "usedPercent":20}, {"name":"seven_day", "model":"gpt", "usedPercent":100}]}]}`)
}

// The schedule is due every second, which tries in seconds what a per-minute one does over a night.
func TestAUsageLimitUnderABusyScheduleGivesOneNoticeAndWorkGoesOnByItselfAtTheReset(t *testing.T) {
	t.Parallel()
	s := startSubscribed(t)
	bot := s.CreateBot("Mio", "claude")
	bot.Ask("Warm up, so that the limit is met well before it resets.")
	// The turn after the reset is held, so that all that follows stands still.
	s.Model.Alias("Your last turn was cut off by a usage limit, which has now reset. Carry on with what you were doing.", "[[hold reset]] [[say Carrying on.]]")
	reset := time.Now().Add(10 * time.Second).Truncate(time.Second)
	s.Model.SpendPlan(reset)
	schedule := s.AddSchedule(bot.Path, systest.Object{"kind": "cron", "expression": "* * * * * *", "prompt": "Report."})

	s.AwaitHold("reset")
	if early := time.Until(reset); early > 0 {
		t.Errorf("work went on %v before the reset", early)
	}
	bot.AwaitItem(`{"message":"*Report.", "delivery":"queued"}`)
	s.Get("/api/notices").Is(`{"notices":[{"code":"USAGE_LIMIT"}]}`)
	s.Get(bot.Path + "/queue").Is(`{"items":[{"from":"bellteam"}, {"from":"scheduler"}]}`)
	statuses := map[string]int{}
	for _, run := range s.Get(schedule + "/runs").List("runs") {
		statuses[run.Text("status")]++
	}
	if statuses["failed"] != 1 || statuses["running"] != 1 || statuses["skipped"] == 0 {
		t.Errorf("the runs are %v; want one that met the limit, one that waited, and the rest skipped", statuses)
	}

	s.Model.Release("reset")
	bot.AwaitItem(`{"message":"echo: *Report."}`)
	systest.Eventually(t, func() error { return s.Get("/api/notices").Fits(`{"notices":[]}`) })
}

func TestUsageIsCountedByCauseAndASpentAllowanceHoldsAllButTheOwner(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot, peer := s.CreateBot("Mio", "claude"), s.CreateBot("Peer", "claude")
	// A zone in which it is about noon, so that the day does not end during the test.
	s.Do("PATCH /api/owner", systest.Object{"timezone": fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)}).Has(http.StatusOK)
	s.Do("PUT "+bot.Path+"/allowance", `{}`).Refuses(http.StatusBadRequest, "ALLOWANCE_INVALID")
	s.Do("PUT "+bot.Path+"/allowance", `{"dailyTurns":1}`).Has(http.StatusOK)
	bot.Ask("one")
	bot.Ask("two")
	peer.Seat().Call("sendmessage", systest.Object{"target": bot.ID, "message": "three"}).Is(`{"delivery":"queued", "reason":"ALLOWANCE_SPENT"}`)

	s.Do("PUT "+bot.Path+"/allowance", `{"dailyTurns":5}`).Has(http.StatusOK)
	bot.AwaitIdle()
	usage := s.Get("/api/usage?days=1")
	usage.Is(`{"allowances":[{"botId":%[1]q, "dailyTurns":5, "usedToday":3}], "rows":[
		{"botId":%[1]q, "day":%[2]q, "cause":"bot", "turns":1, "inputTokens":100, "outputTokens":10, "costUsd":"<number>"},
		{"botId":%[1]q, "day":%[2]q, "cause":"owner", "turns":2, "inputTokens":200, "outputTokens":20}]}`, bot.ID, usage.Text("to"))
}

func TestMaxWorkingQueuesTheRestAndABotThatWaitsForTheOwnerGivesUpItsPlace(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	first, second := s.CreateBot("First", "claude"), s.CreateBot("Second", "claude")
	s.SetControl(`{"maxWorking":1}`)
	first.Send("[[hold work]] [[sh touch made]]")
	s.AwaitHold("work")
	second.Send("hello").Is(`{"delivery":"queued", "reason":"MAX_WORKING"}`)
	first.Send("one more thing").Is(`{"delivery":"steered"}`)

	s.Model.Release("work")
	second.ChatIs("owner: hello", "bot: echo: hello")
	first.Summary().Is(`{"working":true, "openCards":1}`)
}

func TestASilentTurnTellsTheOwnerOnceUntilItEnds(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto", "--stuck-after", "300ms")
	bot := s.CreateBot("Mio", "claude")
	// The turn does not wait for this card.
	bot.Seat().Call("ask_owner", systest.Object{"question": "Fish?", "options": []string{"Yes", "No"}})
	bot.Send("[[hold work]] [[say Done.]]")
	systest.Eventually(t, func() error {
		return s.Get("/api/notices").Fits(`{"notices":[{"code":"BOT_STUCK", "botId":%q}]}`, bot.ID)
	})
	s.Model.Release("work")
	bot.AwaitIdle()
	s.Get("/api/notices").Is(`{"notices":[]}`)
}

func TestTheControlsHoldForAGuestAndAnExtraSeat(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Launch", []*systest.Bot{mio})
	ana := s.CreateGuest("ana").Join(room.Invite())
	s.StartSeat(mio, room).Has(http.StatusAccepted)
	s.SetControl(`{"paused":true, "chainLimit":1, "maxWorking":1}`)

	ana.Say("[[hold first]]")
	s.AwaitQueue(`{"reason":"PAUSED"}`)
	s.SetControl(`{"paused":false}`)
	s.AwaitHold("first")
	s.AwaitSeats(mio, `[{"working":true}]`)
	s.Do("DELETE /api/queue/"+ren.Send("hello").Is(`{"reason":"MAX_WORKING"}`).Text("delivery_id"), nil).Has(http.StatusOK)

	// The extra seat's turn spends the main seat's allowance.
	s.Do("PUT "+mio.Path+"/allowance", `{"dailyTurns":1}`).Has(http.StatusOK)
	spent := ren.Seat().Call("sendmessage", systest.Object{"target": mio.ID, "message": "Busy?"}).Is(`{"reason":"ALLOWANCE_SPENT"}`)
	s.Do("DELETE /api/queue/"+spent.Text("delivery_id"), nil).Has(http.StatusOK)

	s.Do("POST "+mio.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":true}`)
	s.AwaitSeats(mio, `[{"state":"running", "working":false}]`)
	ana.Say("second")
	s.AwaitQueue(`{"reason":"LOOP_BRAKE"}`)
	s.Do("POST /api/cards/"+s.Get("/api/cards").Text("cards.0.id")+"/answer", `{"choice":"continue"}`).Has(http.StatusOK)
	s.AwaitQueue(`{"reason":"ALLOWANCE_SPENT"}`)
	s.Do("DELETE /api/queue/"+s.Get("/api/queue").Text("items.0.id"), nil).Has(http.StatusOK)
	s.AwaitQueue(``)
}
