package server_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// follow starts a command that goes on, and gives a function that reads its output up to the line with a text.
func follow(t *testing.T, command *exec.Cmd) func(text string) string {
	output, err := command.StdoutPipe()
	expect.NoError(t, err, command.Start())
	context.AfterFunc(systest.Context(t), func() { _ = command.Process.Kill() })
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	lines := bufio.NewReader(output)
	return func(text string) (read string) {
		t.Helper()
		for !strings.Contains(read, text) {
			line, err := lines.ReadString('\n')
			if read += line; err != nil {
				t.Fatalf("the output ended before %q:\n%s", text, read)
			}
		}
		return read
	}
}

// awaitCard gives the id, as the list shows it, of the card whose row has a text.
func awaitCard(t *testing.T, s *systest.Server, text string) (id string) {
	t.Helper()
	systest.Eventually(t, func() error {
		listed := s.Run("cards")
		for row := range strings.Lines(listed) {
			if strings.Contains(row, text) {
				id = strings.Fields(row)[0]
				return nil
			}
		}
		return fmt.Errorf("no card has %q:\n%s", text, listed)
	})
	return id
}

func TestADaysTalkOnTheCommandLine(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.Bot(strings.TrimSpace(s.Run("bot", "create", "Mio", "--permissions", "ask")))
	s.Get(mio.Path).Is(`{"bot":{"harness":"claude"}}`)
	s.CreateBot("R/D", "codex")
	readUntil := follow(t, s.Command("chat", "mio", "-f"))

	expect.Equal(t, "the answer", s.Pipe("\ufeffone\r\ntwo\r\n", "send", "Mio", "Read:", "-"), systest.Outcome{Stdout: "echo: Read:\n\none\ntwo\n"})
	expect.Mentions(t, readUntil("echo: Read:"), "  You\n    Read:\n", "  Mio\n")
	systest.CommandFails(t, s.Pipe(strings.Repeat("x", 1<<20+1), "send", "Mio"), "1 MiB", "--attach")
	expect.Equal(t, "the answer", s.Pipe("a log\n", "send", "R/D", "-", "Why?").Stdout, "echo: a log\n\nWhy?\n")
	systest.CommandFails(t, s.Pipe("\xff", "send", "Mio"), "UTF-8")
	systest.CommandFails(t, s.Try("send", "Mio", "-a", "missing.txt"), "missing.txt")

	// The stream is cut, and nothing is printed twice or left out.
	s.Run("restart", "deliverd")
	log, picture := filepath.Join(t.TempDir(), `a "b".log`), filepath.Join(t.TempDir(), "shot")
	systest.WriteFile(t, log, "a line")
	systest.WriteFile(t, picture, string(systest.PNG(1).Data))
	const hostile = "a\x1b]0;title\x07b\u009b\u202ec"
	s.Run("send", "Mio", "-a", log, "-a", picture, "[[say "+hostile+"]]")
	mio.AwaitItem(`{"via":"cli", "image_count":1, "files":[{"size":6}]}`)
	followed := readUntil("  Mio\n") + readUntil("title")
	expect.Mentions(t, followed, "[image] http://", ".log] http://")
	expect.Equal(t, "the first answer came again", strings.Contains(followed, "echo: Read:"), false)
	for _, printed := range []string{followed, s.Run("chat", "Mio", "-n", "1"), s.Run("chat", "Mio", "--json")} {
		if !strings.Contains(printed, "title") || strings.ContainsAny(printed, "\x1b\x07\u009b\u202e") {
			t.Errorf("a bot's words were printed as %q", printed)
		}
	}

	s.Run("send", "Mio", "--no-wait", "[[sh touch one]] [[sh touch two]] [[sh mkdir three]] [[say Over.]]")
	card := awaitCard(t, s, "touch one")
	expect.Mentions(t, s.Run("card", "show", card), "touch one", "bellteam card allow "+card+" --always prefix")
	expect.Equal(t, "the completions", s.Run("complete", "--", "--root", s.Root, "cards", "allow", ""), card+"\n")
	s.Run("card", "allow", card, "--always", "prefix")
	systest.CommandFails(t, s.Try("card", "allow", card), "no card")
	s.Run("card", "deny", awaitCard(t, s, "mkdir three"), "Two", "will", "do.")
	expect.Mentions(t, readUntil("    Over."), "[approval "+card+"] touch one", "[answered] allow", "[answered] deny")
	mio.AwaitItem(`{"card":{"denial":"Two will do."}}`)
	mio.AwaitIdle()
	expect.Mentions(t, s.Run("work", "Mio"), "command  touch two\n", "mkdir three  [denied]")
	expect.Mentions(t, s.Run("rules", "Mio"), "commands that start with  touch")
	expect.Mentions(t, s.Run("context", "Mio"), " tokens")

	s.Run("send", "Mio", `[[tool ask_owner {"question":"Which day?", "options":["Next Monday", "Friday"], "allowOther":false}]]`,
		`[[tool request_secret {"toolId":"weather", "label":"API key", "message":"For forecasts"}]] [[say Asked.]]`)
	question, secret := awaitCard(t, s, "Which day?"), awaitCard(t, s, "API key")
	systest.CommandFails(t, s.Try("card", "answer", question, "Sunday"), "Next Monday, Friday")
	systest.CommandFails(t, s.Try("card", "answer", secret, "sk-1"), "card secret")
	systest.CommandFails(t, s.Pipe("sk-1", "card", "secret", question), "no secret")
	s.Run("card", "answer", question, "next", "monday")
	mio.AwaitItem(`{"card":{"answer":"Next Monday"}}`)
	expect.Equal(t, "the outcome", s.Pipe("sk-1\r\n", "card", "secret", secret), systest.Outcome{})
	stored, err := os.ReadFile(mio.AwaitItem(`{"secret_request":{"status":"submitted"}}`).Text("secret_request.path"))
	expect.NoError(t, err)
	expect.Equal(t, "the secret", string(stored), "sk-1")
	mio.AwaitIdle()

	// A room that has a bot's name needs its prefix.
	room := s.Room(strings.TrimSpace(s.Run("room", "create", "Mio", "Mio", "R/D")))
	const reply = `[[tool respond_to_room {"action":"reply", "message":"Here."}]]`
	expect.Equal(t, "the answer", s.Run("send", "room:Mio", "--to", "r/d", reply), "Here.\n")
	room.AwaitQuiet()
	expect.Mentions(t, s.Run("send", "room:Mio", "--to", "R/D", "--to", "Mio", reply), "Mio: Here.\n", "R/D: Here.\n")
	expect.Mentions(t, s.Run("chat", "room:Mio"), "  You\n", "  R/D\n    Here.\n")
	room.AwaitQuiet()

	for _, chat := range []string{"R/D", "room:Mio"} {
		id := strings.TrimSpace(s.Run("send", chat, "--no-wait", "[[hold "+chat[:1]+"]]"))
		s.AwaitHold(chat[:1])
		expect.Equal(t, "the stop", s.Try("stop", chat), systest.Outcome{})
		systest.Eventually(t, func() error {
			if last := s.Run("chat", chat, "--json"); !strings.Contains(last, id) || !strings.Contains(last, "STOPPED") {
				return fmt.Errorf("the chat is %s", last)
			}
			return nil
		})
	}
	systest.CommandFails(t, s.Try("send", "room:Mio", "--to", "R/D", "[[error 500]]"), "R/D: ")

	// Nobody is left waiting for a bot that has been deleted.
	var waiting sync.WaitGroup
	waiting.Go(func() { systest.CommandFails(t, s.Try("send", "Mio", "[[hold last]]"), "BOT_NOT_FOUND") })
	s.AwaitHold("last")
	s.Run("bot", "delete", "Mio")
	waiting.Wait()
}

func TestTheCommandLineManagesATeamFromAnotherMachine(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude", systest.Object{"role": "Finds sources"}), s.CreateBot("Ren $(id)", "codex")
	tokenFile := filepath.Join(t.TempDir(), "token")
	systest.WriteFile(t, tokenFile, "\ufeff"+s.Token+"\r\n")
	// The other machine has no data folder.
	remote := func(args ...string) string {
		t.Helper()
		env := []string{"env", "-i", "BELLTEAM_URL=" + s.URL, "BELLTEAM_TOKEN=" + s.Token, s.Binary}
		return systest.Output(t, t.TempDir(), append(env, args...)...)
	}
	expect.Mentions(t, systest.Output(t, "", "env", "-i", s.Binary, "--url", s.URL, "--token-file", tokenFile, "bots"), mio.ID)
	systest.CommandFails(t, s.Try("bots", "--url", s.URL), "PAIRING_REQUIRED")
	expect.Mentions(t, remote("status"), `"daemons"`)
	expect.Equal(t, "the completions", remote("complete", "--", "send", ""), strings.Join(inIDOrder(mio, ren), "\n"))

	expect.Equal(t, "the outcome", s.Pipe("Reads papers.\n", "bot", "edit", "Mio", "--profile", "-", "--position", "Analyst"), systest.Outcome{})
	s.Get(mio.Path).Is(`{"bot":{"profileText":"Reads papers.*", "position":"Analyst", "role":"Finds sources"}}`)
	systest.CommandFails(t, s.Try("bot", "edit", "Mio"), "what to change")
	expect.Equal(t, "the fallbacks", remote("fallback", "Mio", "codex", "claude:haiku"), "codex\nclaude:haiku")
	expect.Mentions(t, remote("bot", "show", "Mio"), "codex, claude:haiku", "Finds sources")
	expect.Equal(t, "the fallbacks", remote("fallback", "Mio", "--clear"), "")
	remote("pause")
	s.Get("/api/control").Is(`{"paused":true}`)
	expect.Mentions(t, s.Try("bots").Stderr, "paused")
	systest.CommandFails(t, s.Try("bots", "--token-file", tokenFile), "--url")

	room := s.Room(remote("room", "create", "Plans", "Mio"))
	remote("room", "edit", "plans", "--add", ren.ID)
	s.Get(room.Path).Is(`{"room":{"memberIds":[%q, %q]}}`, mio.ID, ren.ID)
	remote("room", "edit", "plans", "--remove", "Mio", "--purpose", "Next year")
	s.Get(room.Path).Is(`{"room":{"memberIds":[%q], "purpose":"Next year"}}`, ren.ID)

	s.Run("schedule", "add", "Mio", "News", "--cron", "0 9 * * *", "--timezone", "Europe/Berlin", "--prompt", "Read the news.")
	remote("schedule", "off", "Mio", "news")
	remote("schedule", "edit", "Mio", "News", "--cron", "0 8 * * *")
	s.Get(mio.Path + "/schedules").Is(`{"schedules":[{"expression":"0 8 * * *", "timezone":"Europe/Berlin", "prompt":"Read the news.", "enabled":false}]}`)
	remote("schedule", "edit", "Mio", "News", "--at", "2090-01-31 09:00", "--timezone", "Asia/Tokyo", "--command", "echo ran")
	s.Get(mio.Path + "/schedules").Is(`{"schedules":[{"kind":"once", "at":"2090-01-31T00:00:00.000Z", "prompt":"<absent>"}]}`)
	remote("resume")
	remote("schedule", "run", "Mio", "News")
	s.AwaitRuns(mio.Path+"/schedules/"+s.Get(mio.Path+"/schedules").Text("schedules.0.id"), `{"status":"ok"}`)
	expect.Mentions(t, remote("schedule", "runs", "Mio", "News")+remote("schedules", "Mio"), "ok      ran", "off   $ echo ran")
	systest.CommandFails(t, s.Try("schedule", "add", "Mio", "--prompt", "When?"), "--cron")
	systest.CommandFails(t, s.Try("schedule", "add", "Mio", "--at", "2020-01-31 09:00", "--prompt", "Late"), "has passed")
	systest.CommandFails(t, s.Try("schedule", "add", "Mio", "--in", "1h", "--prompt", "Who?", "--to", ren.ID), "Mio is a bot")
	systest.CommandFails(t, s.Try("schedule", "edit", "Mio", "News"), "what to change")

	// While the profile has no zone, a schedule gets that of the machine on which it is typed.
	systest.Output(t, "", "env", "-i", "TZ=America/Lima", s.Binary, "--root", s.Root, "schedule", "add", "Plans", "Weekly", "--cron", "@weekly", "--prompt", "Go.")
	byName := "/api/rooms/plans/schedules/weekly"
	s.Do("PATCH "+byName, `{"enabled":false}`).Has(200).Is(`{"schedule":{"timezone":"America/Lima", "enabled":false}}`)
	s.Do("PUT "+byName, `{"name":"Weekly", "kind":"cron", "expression":"@monthly", "prompt":"Go."}`).Has(200)
	s.Get(byName + "/runs").Is(`{"runs":[]}`)
	twin := strings.TrimSpace(s.Run("schedule", "add", "Plans", "Weekly", "--in", "48h", "--prompt", "Again."))
	s.Do("DELETE "+byName, nil).Refuses(400, "SCHEDULE_AMBIGUOUS", twin)
	remote("schedule", "remove", "Plans", twin)
	s.Do("DELETE "+byName, nil).Has(204)
	s.Get(room.Path + "/schedules").Is(`{"schedules":[]}`)
	remote("schedule", "remove", "Mio", "News")
	systest.CommandFails(t, s.Try("schedule", "remove", "Mio", "News"), `"News" is not among the schedules of Mio`)

	secrets := strings.Fields(s.Run("hook", "add", "Plans", "CI/main", "--prompt", "Look.", "--signed", "--filter", "action = opened", "--window", "1m"))
	s.Get(room.Path+"/hooks").Is(`{"hooks":[{"url":%q, "signingSecret":%q, "filter":["action = opened"], "windowSeconds":60}]}`, secrets[0], secrets[1])
	expect.Mentions(t, remote("hook", "show", "Plans", "ci/main"), secrets[0], secrets[1])
	remote("hook", "edit", "Plans", "CI/main", "--filter", "", "--no-signed")
	systest.CommandFails(t, s.Try("hook", "edit", "Plans", "CI/main"), "what to change")
	remote("hook", "off", "Plans", "CI/main")
	renewed := strings.TrimSpace(s.Run("hook", "renew", "Plans", "CI/main"))
	hook := s.Get(room.Path+"/hooks").Is(`{"hooks":[{"url":%q, "signed":false, "filter":[], "enabled":false, "windowSeconds":60}]}`, renewed)
	s.Hook(room.Path, hook.At("hooks.0")).Send("{}")
	expect.Mentions(t, remote("hook", "events", "Plans", "CI/main")+remote("hooks", "Plans"), "ignored", "CI/main  no")
	remote("hook", "remove", "Plans", "CI/main")

	project := systest.RepositoryOf(t, map[string]string{"SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nTidy.\n"})
	expect.Equal(t, "the project", systest.Output(t, project, s.Binary, "project", "--root", s.Root, "Mio", "."), remote("project", "Mio"))
	expect.Mentions(t, remote("skill", "add", "Mio", filepath.Join(project, "SKILL.md")), "tidy  Tidies up.")
	remote("skill", "remove", "Mio", "tidy")
	s.Get(mio.Path + "/skills").Is(`{"skills":[]}`)
	systest.WriteFile(t, filepath.Join(project, "new.txt"), "a line\n")
	expect.Mentions(t, remote("changes", "Mio")+remote("changes", "Mio", "--stat"), "+++ b/new.txt", "+a line", "added  new.txt  +1 -0")
	remote("rule", "add", "Mio", "go", "test")
	s.Get(mio.Path + "/rules").Is(`{"rules":[{"prefix":"go test"}]}`)
	remote("rule", "remove", "Mio", "go test")
	s.Get(mio.Path + "/rules").Is(`{"rules":[]}`)
	systest.CommandFails(t, s.Try("mcp", "add", "Mio", "broken", "-e", "PATH", "--", "sh", "-c", "exit 3"), "saved, but does not work")
	expect.Mentions(t, remote("mcp", "Mio"), "broken  failed", "sh -c exit 3")
	remote("mcp", "remove", "Mio", "broken")

	remote("room", "delete", "Plans")
	systest.CommandFails(t, s.Try("chat", "Plans"), "no bot or room")
	remote("room", "restore", "Plans")
	expect.Mentions(t, remote("rooms"), room.ID+"  Plans  active  Ren $(id)")
}

// inIDOrder gives what completes a plain name and one that a shell would expand.
func inIDOrder(plain, other *systest.Bot) []string {
	if plain.ID < other.ID {
		return []string{"Mio", other.ID}
	}
	return []string{other.ID, "Mio"}
}
