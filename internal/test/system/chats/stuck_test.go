package chats_test

import (
	"net/http"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestASeatAtADialogTellsTheOwnerOnceUntilItIsStopped(t *testing.T) {
	t.Parallel()
	s := systest.StartOnAiterm(t)
	bot := s.CreateBot("Mio", "claude")
	awaitNotices := func(notices string, args ...any) {
		t.Helper()
		systest.Eventually(t, func() error { return s.Get("/api/notices").Fits(`{"notices":[`+notices+`]}`, args...) })
	}
	bot.Send("[[hold never]]")
	s.AwaitHold("never")

	s.TroubleAiterm("dialog", "command_approval")
	awaitNotices(`{"code":"BOT_AT_DIALOG", "botId":%q, "message":"*(command_approval)*"}`, bot.ID)
	first := s.Get("/api/notices").Text("notices.0.id")
	s.Run("restart", "deliverd")
	awaitNotices(`{"id":%q}`, first)

	s.Do("POST "+bot.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":true}`)
	awaitNotices(``)
}

func TestStopAndRestartReachOnlyTheSeatThatIsStuck(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, ...string) *systest.Server{"direct": systest.Start, "aiterm": systest.StartOnAiterm} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "--permissions", "auto", "--stuck-after", "300ms")
			bot := s.CreateBot("Mio", "claude")
			room := s.CreateRoom("Desk", []*systest.Bot{bot})
			seat := s.StartSeat(bot, room).Has(http.StatusAccepted).Text("seat.id")
			room.Send("[[hold stuck]]")
			s.AwaitHold("stuck")
			systest.Eventually(t, func() error {
				return s.Get("/api/notices").Fits(`{"notices":[{"code":"BOT_STUCK", "botId":%q, "seatId":%q}]}`, bot.ID, seat)
			})
			bot.Send("[[hold main]] [[say Undisturbed.]]")
			s.AwaitHold("main")

			for _, action := range []string{"/restart", "/stop"} {
				s.Do("POST "+bot.Path+action+"?seatId=seat-other", nil).Refuses(http.StatusNotFound, "SEAT_NOT_FOUND")
			}
			s.Do("POST "+bot.Path+"/restart?seatId="+seat, nil).Has(http.StatusAccepted)
			s.Do("POST "+bot.Path+"/stop?seatId="+seat, nil).Has(http.StatusOK).Is(`{"stopped":true}`)
			s.AwaitSeats(bot, `[{"state":"running", "working":false}]`)
			room.Send("[[hold again]]")
			if heard := s.AwaitRequest("[[hold again]]").Transcript(); name == "direct" && strings.Contains(heard, "[[hold stuck]]") {
				t.Error("the extra seat has kept its conversation")
			}
			// A seat that restarts itself leaves the main one its conversation, as the end shows.
			bot.ExtraSeat(seat).Call("restart_session", nil)
			s.Do("POST "+bot.Path+"/stop?roomId="+room.ID, nil).Has(http.StatusOK).Is(`{"stopped":true}`)
			s.AwaitSeats(bot, `[{"state":"running", "working":false}]`)

			s.Model.Release("main")
			bot.AwaitItem(`{"message":"Undisturbed."}`)
			bot.Ask("And then?")
			expect.Mentions(t, s.AwaitRequest("And then?").Transcript(), "[[hold main]]")
		})
	}
}
