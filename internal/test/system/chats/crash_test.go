package chats_test

import (
	"net/http"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestATurnAndItsCardOutliveDeliverd(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Update(systest.Object{"permissions": "ask"})
		const script = "[[say Starting.]] [[sh touch made]] [[hold work]] [[say Finished.]]"
		bot.Send(script)
		card := bot.AwaitItem(`{"kind":"card"}`).Text("id")
		seat := bot.SeatPID()

		s.Run("restart", "deliverd")
		s.Do("POST /api/cards/"+card+"/answer", `{"choice":"allow"}`).Has(http.StatusOK)
		s.AwaitHold("work")
		systest.Kill(t, s.Daemon("deliverd").PID)
		s.Model.Release("work")

		bot.ChatIs("owner: "+script, "interim: Starting.", "card (allow): *touch made*", "bot: Finished.")
		if asked, now := s.TimesAsked(script), bot.SeatPID(); asked != 1 || now != seat {
			t.Errorf("the model was asked %d times, and the seat is %d; want once, and still %d", asked, now, seat)
		}
	})
}

func TestAStopThatComesBeforeDeliverdHasAdoptedTheSeatEndsTheTurn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	bot.Send("[[hold work]]")
	s.AwaitHold("work")
	seat := bot.SeatPID()
	post := func(path, body string) {
		if response, err := http.DefaultClient.Do(s.Request("POST "+bot.Path+path, body)); err == nil {
			_ = response.Body.Close()
		}
	}

	// While the seat is frozen, the next deliverd serves but cannot adopt it.
	expect.NoError(t, syscall.Kill(seat, syscall.SIGSTOP))
	systest.Kill(t, s.Daemon("deliverd").PID)
	go post("/messages", `{"message":"next"}`)
	bot.AwaitItem(`{"message":"next"}`)
	go post("/stop", "")
	bot.AwaitItem(`{"message":"next", "reason":"STOPPED"}`)
	expect.NoError(t, syscall.Kill(seat, syscall.SIGCONT))

	bot.AwaitItem(`{"message":"[[hold work]]", "reason":"STOPPED"}`)
}

func TestWhatACrashLeavesInDoubtFailsAndIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]func(*testing.T, *systest.Server, *systest.Bot){
		"seat": func(t *testing.T, _ *systest.Server, bot *systest.Bot) { systest.Kill(t, bot.SeatPID()) },
		"supervisor": func(_ *testing.T, s *systest.Server, _ *systest.Bot) {
			s.StopWith(syscall.SIGKILL)
			s.Start()
		},
		"power": func(t *testing.T, s *systest.Server, bot *systest.Bot) {
			// All are stopped first, so that none can react to another's end.
			everyone := []int{s.PID(), bot.SeatPID()}
			for _, daemon := range s.Status().Daemons {
				everyone = append(everyone, daemon.PID)
			}
			for _, pid := range everyone {
				_ = syscall.Kill(pid, syscall.SIGSTOP)
			}
			for _, pid := range everyone[1:] {
				systest.Kill(t, pid)
			}
			s.StopWith(syscall.SIGKILL)
			s.Start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := systest.Start(t, "--permissions", "auto")
			bot := s.CreateBot("Mio", "claude")
			bot.Send("[[hold work]]")
			s.AwaitHold("work")

			crash(t, s, bot)

			reason := "DELIVERY_UNCERTAIN"
			if name == "supervisor" {
				reason = "*" // Its seat may still have told deliverd that it was closing.
			}
			bot.AwaitItem(`{"message":"[[hold work]]", "delivery":"failed", "reason":%q, "reasonMessage":"* *"}`, reason)
			if answer := bot.Ask("again"); answer != "echo: again" || s.TimesAsked("[[hold work]]") != 1 {
				t.Errorf("the next answer is %q, and the model got the first message %d times", answer, s.TimesAsked("[[hold work]]"))
			}
		})
	}
}
