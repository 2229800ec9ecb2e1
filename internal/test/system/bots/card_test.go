package bots_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// awaitCard returns the path of the bot's open card, which must show the detail.
func awaitCard(bot *systest.Bot, detail string) string {
	card := bot.AwaitItem(`{"kind":"card", "card":{"status":"open"}}`).At("card")
	card.Is(`{"id":"<uuid>", "botId":%q, "kind":"approval", "detail":%q, "options":["allow","deny"], "at":"<time>"}`, bot.ID, detail)
	return "/api/cards/" + card.Text("id")
}

func TestTheOwnerSeesTheWholeCommandAndAllowsOrDeniesIt(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Update(systest.Object{"permissions": "ask"})

		for _, choice := range []string{"deny", "allow"} {
			file := filepath.Join(bot.Dir, choice+".txt")
			command := "echo " + strings.Repeat("long ", 1000) + "> " + file
			bot.Send("[[sh " + command + "]] [[say Over.]]")
			card := awaitCard(bot, "*"+command+"*")
			s.Get("/api/cards").Is(`{"cards":[{"botId":%q, "format":"command"}]}`, bot.ID)
			bot.Summary().Is(`{"openCards":1}`)

			s.Do("POST "+card+"/answer", `{"choice":"perhaps"}`).Refuses(400, "CARD_ANSWER_INVALID")
			if systest.Exists(file) {
				t.Fatal("the command ran before the owner answered")
			}
			s.Do("POST "+card+"/answer", systest.Object{"choice": choice}).Has(200).Is(`{"card":{"status":"answered", "answer":%q}}`, choice)
			s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Refuses(409, "CARD_CLOSED")

			bot.AwaitIdle()
			if systest.Exists(file) != (choice == "allow") {
				t.Errorf("after %q, the command ran: %v", choice, systest.Exists(file))
			}
		}
		bot.ChatIs("owner: *", "card (deny): *", "bot: *", "owner: *", "card (allow): *", "bot: Over.")
		s.Get("/api/cards").Is(`{"cards":[]}`)
		s.Do("GET /api/cards/unknown", nil).Refuses(404, "CARD_NOT_FOUND")
	})
}

func TestTheOwnerSeesAnEditAsADiff(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Update(systest.Object{"permissions": "ask"})
		file := filepath.Join(bot.Dir, "list.txt")
		systest.WriteFile(t, file, "apples\n")

		bot.Send(map[string]string{
			"claude": `[[tool Read {"file_path":"` + file + `"}]]
				[[tool Edit {"file_path":"` + file + `", "old_string":"apples", "new_string":"pears"}]]`,
			"codex": `[[tool apply_patch "*** Begin Patch\n*** Update File: list.txt\n@@\n-apples\n+pears\n*** End Patch"]]`,
		}[bot.Harness])

		card := awaitCard(bot, "*list.txt*\n-apples\n*+pears*")
		s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200).Is(`{"card":{"format":"diff"}}`)
		bot.AwaitIdle()
		if got := systest.ReadFile(t, file); got != "pears\n" {
			t.Errorf("the file holds %q", got)
		}
	})
}

func TestACardWhoseTurnHasEndedClosesItself(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Update(systest.Object{"permissions": "ask"})
		bot.Send("[[sh touch late.txt]]")
		card := awaitCard(bot, "*touch late.txt*")

		bot.KillCLI()

		bot.AwaitItem(`{"card":{"status":"withdrawn", "closedAt":"<time>"}}`)
		s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Refuses(409, "CARD_CLOSED")
		bot.AwaitSummary(`{"openCards":0}`)
	})
}

func TestPermissionsDefaultToTheFlagAndNoBotCanWidenThem(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	free, asking := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude", systest.Object{"permissions": "ask"})
	free.Summary().Is(`{"permissions":"auto"}`)

	seat := asking.Seat()
	seat.Refused("update_self", systest.Object{"permissions": "auto"}, "TOOL_ARGUMENT_INVALID")
	child := seat.Call("create_bot", systest.Object{"name": "Sora", "harness": "codex"}).Text("bot.id")
	s.Bot(child).Summary().Is(`{"permissions":"ask"}`)

	systest.WriteFile(t, filepath.Join(asking.Dir, "bot.json"), `{"schema":"bellteam.bot.v7","name":"Edited","harness":"claude","permissions":"auto"}`)
	asking.AwaitSummary(`{"name":"Edited", "permissions":"ask"}`)
}

func TestAMessageSentWhileACardIsOpenIsNoAnswerToIt(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Update(systest.Object{"permissions": "ask"})
		bot.Send("[[sh touch early.txt]]")
		card := awaitCard(bot, "*touch early.txt*")

		bot.Send("allow").Is(`{"delivery":"steered"}`)
		s.Do("POST "+card+"/answer", `{"choice":"deny"}`) // A CLI may have withdrawn it for the new message.

		bot.ChatIs("owner: [[sh *", "card (*", "owner: allow", "bot: echo: allow")
		if systest.Exists(filepath.Join(bot.Dir, "early.txt")) {
			t.Error("the command ran")
		}
	})
}

func TestAConsentOutlastsTheDaemonsBehindItsCallAndClosesWithTheCall(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	schedule := mio.Seat().Begin("set_schedule", systest.Object{"kind": "once", "at": "2099-01-01T00:00:00Z", "command": "true"})
	card := s.AwaitOpenCard(`*"command": "true"*`)
	s.SignalDaemon(daemon.Schedulerd, syscall.SIGKILL)
	s.Run("restart", daemon.Deliverd)
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	expect.Mentions(t, schedule(), `"schedule"`)

	deletion := mio.Seat().Begin("delete_bot", systest.Object{"botId": ren.ID})
	card = s.AwaitOpenCard("Ren")
	s.SignalDaemon(daemon.Mcpd, syscall.SIGKILL)
	deletion()
	// A tap that comes before deliverd has noticed is taken back.
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`)
	s.AwaitWithdrawn(card, "CARD_CALL_CUT_OFF")
	mio.AwaitItem(`{"card":{"title":"delete_bot", "status":"withdrawn"}}`)
	s.Get(ren.Path).Is(`{"bot":{"name":"Ren"}}`)
}

func TestAConsentWhoseCallEndedWithDeliverdCannotBeAllowed(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	deletion := mio.Seat().Begin("delete_bot", systest.Object{"botId": ren.ID})
	card := s.AwaitOpenCard("Ren")
	s.SignalDaemon(daemon.Mcpd, syscall.SIGKILL)
	deletion()
	s.Run("restart", daemon.Deliverd)
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Refuses(409, "CARD_CLOSED")
	s.AwaitWithdrawn(card, "CARD_CALL_CUT_OFF")
}

func TestACardSaysSoWhenNothingCameOfIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")

	call := mio.Seat().Begin("update_bot", systest.Object{"botId": ren.ID, "name": "two\nlines"})
	card := s.AwaitOpenCard("Ren*")
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	expect.Mentions(t, call(), "BOT_NAME_INVALID")
	s.AwaitWithdrawn(card, "BOT_NAME_INVALID")

	call = mio.Seat().Begin("restart_session", systest.Object{"botId": ren.ID})
	card = s.AwaitOpenCard("Ren")
	s.Do("DELETE "+ren.Path, nil)
	expect.Mentions(t, call(), "APPROVAL_WITHDRAWN", "deleted")
	s.AwaitWithdrawn(card, "CARD_TARGET_DELETED")
}

func TestTheSameQuestionIsOneCardWhichComesBackWithItsBot(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	ask := func(options ...string) string {
		return mio.Seat().Call("ask_owner", systest.Object{"question": "Which day?", "options": options}).Text("question.id")
	}
	first := ask("Mon", "Tue")
	for range 2 {
		mio.Ask(`[[tool request_secret {"toolId":"mail", "label":"Key", "message":"To read"}]]
			[[tool ask_owner {"question":"Which day?", "options":["Mon", "Tue"]}]] [[say Asked.]]`)
	}
	ask("Mon", "Wed")
	secret := s.Get("/api/cards").Is(`{"cards":[{"id":%q}, {"kind":"secret"}, {"options":["Mon", "Wed"]}]}`, first).Text("cards.1.id")

	s.Do("DELETE "+mio.Path, nil)
	s.AwaitWithdrawn("/api/cards/"+first, "CARD_BOT_DELETED")
	s.Get("/api/cards").Is(`{"cards":[]}`)
	s.Do("POST "+mio.Path+"/restore", nil).Has(200)
	s.Get("/api/cards").Is(`{"cards":[{"id":%q, "withdrawal":"<absent>"}, {"id":%q}, {}]}`, first, secret)
	s.Do("POST /api/owner-questions/"+first+"/answer", `{"choice":"Tue"}`).Has(200)
	mio.AwaitItem(`{"direction":"incoming", "message":"echo: *Tue"}`)
	if ask("Mon", "Tue") == first {
		t.Error("a question that was answered cannot be asked again")
	}
}
