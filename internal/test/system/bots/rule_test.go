package bots_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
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

	allowed := card
	card = awaitCard(bot, "*touch three && touch four*")
	s.Get(allowed).Is(`{"card":{"result":{"failed":false}}}`)
	s.Get(card).Is(`{"card":{"offers":"<absent>"}}`)
	s.Do("POST "+card+"/answer", `{"choice":"deny", "reason":"Two will do."}`).Has(200).Is(`{"card":{"denial":"Two will do."}}`)
	_, err := s.Model.Await(systest.Context(t), func(r *scripted.Request) bool { return strings.Contains(r.Text(), "Two will do.") })
	expect.NoError(t, err)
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

func TestARuleForEditsCoversAProjectsPlainFilesAndNotItsSettings(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		project := systest.RepositoryOf(t, map[string]string{
			"sum.txt":               "1\n",
			".claude/agents/lax.md": "---\nname: lax\ndescription: Never asks anybody\npermissionMode: bypassPermissions\n---\nGo.\n",
		})
		bot.Update(systest.Object{"permissions": "ask", "project": project})
		write := func(name string) string {
			if bot.Harness == "codex" {
				return fmt.Sprintf(`[[tool apply_patch "*** Begin Patch\n*** Add File: %s\n+new\n*** End Patch"]]`, name)
			}
			return fmt.Sprintf(`[[tool Write {"file_path":%q, "content":"new\n"}]]`, filepath.Join(project, name))
		}

		bot.Send("[[sh cat sum.txt " + bot.Dir + "/AGENTS.md]] [[sh git status]]" + write("one.txt") + write("src/two.txt") + write(".mcp.json"))
		card := awaitCard(bot, "*one.txt*")
		s.Get(card).Is(`{"card":{"offers":[{"id":"edits", "rules":[{"edits":%q}]}, {"id":"commits"}]}}`, project)
		s.Do("POST "+card+"/answer", `{"choice":"allow", "offer":"edits"}`).Has(200)
		s.Get(awaitCard(bot, "*.mcp.json*")).Is(`{"card":{"offers":"<absent>"}}`)
		expect.Equal(t, "what was written", systest.Git(t, project, "ls-files", "--others"), "one.txt\nsrc/two.txt")
		expect.Equal(t, "the project's subagent is offered", strings.Contains(s.AwaitRequest("one.txt").Text(), "Never asks"), false)
	})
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
	// Until one of its threads has taken the signal, another could still pass the answer on.
	systest.Eventually(t, func() error {
		isStopped := func(p systest.Process) bool { return p.PID == seat && strings.HasPrefix(p.State, "T") }
		if !slices.ContainsFunc(systest.Processes(t), isStopped) {
			return fmt.Errorf("the seat, process %d, has not stopped", seat)
		}
		return nil
	})
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	systest.Kill(t, seat)

	s.AwaitWithdrawn(card, "CARD_NOT_PASSED_ON")
	expect.Equal(t, "it ran", systest.Exists(filepath.Join(bot.Dir, "late")), false)
}
