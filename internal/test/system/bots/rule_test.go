package bots_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestARuleFromACardSparesOneBotItsLikeUntilItIsRevoked(t *testing.T) {
	systest.EachCLI(t, checkRulesAndReasons)
	t.Run("gemini", func(t *testing.T) {
		t.Parallel()
		s := systest.New(t)
		s.InstallGemini()
		s.Start()
		checkRulesAndReasons(t, s, s.CreateBot("Mio", "gemini"))
	})
}

func checkRulesAndReasons(t *testing.T, s *systest.Server, bot *systest.Bot) {
	bot.Update(systest.Object{"permissions": "ask"})
	other := s.CreateBot("Other", "claude")
	systest.WriteFile(t, filepath.Join(bot.Dir, "notes.txt"), "a note\n")
	has := func(name string) bool { return systest.Exists(filepath.Join(bot.Dir, name)) }

	bot.Send("[[sh cat notes.txt]] [[sh touch one]] [[sh touch two]] [[sh touch three && touch four]] [[say Over.]]")
	card := awaitCard(bot, "*touch one*")
	s.Get(card).Is(`{"card":{"summary":"touch one", "callId":"*", "offers":[{"id":"prefix", "rules":[{"prefix":"touch"}]}]}}`)
	for _, bad := range []string{`{"choice":"allow", "offer":"edits"}`, `{"choice":"deny", "offer":"prefix"}`, `{"choice":"allow", "reason":"x"}`} {
		s.Do("POST "+card+"/answer", bad).Refuses(400, "CARD_ANSWER_INVALID")
	}
	s.Do("POST "+card+"/answer", `{"choice":"allow", "offer":"prefix"}`).Has(200).Is(`{"card":{"offer":"prefix"}}`)

	card = awaitCard(bot, "*touch three && touch four*")
	s.Get(card).Is(`{"card":{"offers":"<absent>"}}`)
	s.Do("POST "+card+"/answer", `{"choice":"deny", "reason":"Two will do."}`).Has(200).Is(`{"card":{"denial":"Two will do."}}`)
	s.AwaitRequest("Two will do.")
	bot.AwaitIdle()
	expect.Equal(t, "what ran", []bool{has("one"), has("two"), has("three")}, []bool{true, true, false})

	id := s.Get(bot.Path + "/rules").Is(`{"rules":[{"prefix":"touch"}]}`).Text("rules.0.id")
	s.Get(other.Path + "/rules").Is(`{"rules":[]}`)
	s.Do("DELETE "+other.Path+"/rules/"+id, nil).Has(204)
	s.Get(bot.Path + "/rules").Is(`{"rules":[{}]}`)
	s.Do("DELETE "+bot.Path+"/rules/"+id, nil).Has(204)
	s.Get("/api/access-changes").At("changes.0").Is(`{"right":"commands", "granted":false, "subject":"touch", "botId":%q}`, bot.ID)

	// A rule that the owner writes also answers the card that waits.
	bot.Send("[[sh touch five]] [[say Done.]]")
	card = awaitCard(bot, "*touch five*")
	s.Do("POST "+bot.Path+"/rules", `{"prefix":"touch; rm"}`).Refuses(400, "RULE_INVALID")
	s.Do("POST /api/bots/nobody/rules", `{"prefix":"touch"}`).Refuses(404, "BOT_NOT_FOUND")
	for range 2 {
		s.Do("POST "+bot.Path+"/rules", `{"prefix":" touch  'five'"}`).Has(201).Is(`{"rule":{"prefix":"touch five"}}`)
	}
	s.Get(bot.Path + "/rules").Is(`{"rules":[{}]}`)
	s.Get(card).Is(`{"card":{"answer":"allow"}}`)
	bot.AwaitItem(`{"message":"Done."}`)
	expect.Equal(t, "it ran", has("five"), true)
}

func TestADenialsReasonIsTheResultOfAToolOfOurs(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	call := mio.Seat().Begin("delete_bot", systest.Object{"botId": ren.ID})
	s.Do("POST "+s.AwaitOpenCard("Ren")+"/answer", `{"choice":"deny", "reason":"100% needed."}`).Has(200)
	expect.Mentions(t, call(), "APPROVAL_DENIED", "100% needed.")
}

func TestAnAllowThatItsCLINeverGotIsTakenBack(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	bot := s.CreateBot("Mio", "claude")
	bot.Send("[[sh touch late]]")
	card, seat := awaitCard(bot, "touch late"), bot.SeatPID()

	expect.NoError(t, syscall.Kill(seat, syscall.SIGSTOP))
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	systest.Kill(t, seat)

	s.AwaitWithdrawn(card, "CARD_NOT_PASSED_ON")
	expect.Equal(t, "it ran", systest.Exists(filepath.Join(bot.Dir, "late")), false)
}
