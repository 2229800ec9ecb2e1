package harnesses_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// eachShimmedCLI is EachCLI with a shell script that runs in front of the real program, as a version manager's shim does.
func eachShimmedCLI(t *testing.T, script string, test func(t *testing.T, s *systest.Server, bot *systest.Bot)) {
	t.Parallel()
	for _, harness := range systest.Harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s, shims := systest.New(t), t.TempDir()
			shim := fmt.Sprintf("#!/bin/sh\n%s\nPATH='%s' exec %s \"$@\"\n", script, s.Path, harness)
			expect.NoError(t, os.WriteFile(filepath.Join(shims, harness), []byte(shim), 0o700))
			s.Install(shims)
			s.Flags = []string{"--permissions", "auto"}
			s.Start()
			test(t, s, s.CreateBot("Mio", harness))
		})
	}
}

// refusingProxy gives the address of a proxy that, like one on another machine, cannot reach the server's loopback.
func refusingProxy(t *testing.T) string {
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestStrayOutputBeforeTheProtocolDoesNotBlockALaunch(t *testing.T) {
	eachShimmedCLI(t, `echo "using version 3"; printf '\033]0;shim\007'`, func(_ *testing.T, _ *systest.Server, bot *systest.Bot) {
		bot.Send("hello")
		bot.ChatIs("owner: hello", "bot: echo: hello")
	})
}

func TestStopAndRestartEndALaunchThatHangs(t *testing.T) {
	const hangOnce = `if [ -e hang ]; then rm hang; echo $$ > pid.new; mv pid.new pid; exec sleep 600; fi`
	eachShimmedCLI(t, hangOnce, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		hang := func(launch func()) (hung systest.Process) {
			systest.WriteFile(t, filepath.Join(bot.Dir, "hang"), "")
			launch()
			systest.Eventually(t, func() error {
				pid, err := os.ReadFile(filepath.Join(bot.Dir, "pid"))
				hung.PID, _ = strconv.Atoi(strings.TrimSpace(string(pid)))
				return err
			})
			expect.NoError(t, os.Remove(filepath.Join(bot.Dir, "pid")))
			return hung
		}
		awaitEnd := func(hung systest.Process) { systest.Eventually(t, func() error { return systest.Ended(t, hung) }) }
		restart := func() { s.Do("POST "+bot.Path+"/restart", nil).Has(http.StatusAccepted) }
		stop := func() { s.Do("POST "+bot.Path+"/stop", nil).Has(http.StatusOK).Is(`{"stopped":true}`) }
		sent := make(chan *systest.Response, 1)
		send := func() { go func() { sent <- bot.Post(systest.Object{"message": "hello"}) }() }

		hung := hang(send)
		stop()
		awaitEnd(hung)
		(<-sent).Refuses(http.StatusConflict, "STOPPED")

		hung = hang(send)
		restart()
		awaitEnd(hung)
		(<-sent).Has(http.StatusOK)
		bot.AwaitIdle()

		hung = hang(restart)
		stop()
		awaitEnd(hung)

		hung = hang(restart)
		s.Run("restart", "deliverd")
		awaitEnd(hung)

		bot.Send("again")
		bot.ChatIs("owner (failed STOPPED): hello", "owner: hello", "bot: echo: hello", "owner: again", "bot: echo: again")
	})
}

func TestLoopbackBypassesAProxy(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		env := fmt.Sprintf("export HTTPS_PROXY=%[1]s HTTP_PROXY=%[1]s ALL_PROXY=%[1]s NO_PROXY=intranet\n", refusingProxy(t))
		systest.WriteFile(t, filepath.Join(bot.Dir, "environment", "env.sh"), env)

		if got := bot.Ask("[[tool get_self]]"); !strings.Contains(got, bot.ID) {
			t.Errorf("the tool gave %q", got)
		}
		if got := bot.Ask("[[sh echo $no_proxy]]"); !strings.Contains(got, "intranet,") {
			t.Errorf("the owner's own exception is lost: %q", got)
		}
		s.Get("/api/notices").Is(`{"notices":[]}`)
	})
}

func TestASeatWhoseToolsDidNotConnectSaysSoUntilTheyDo(t *testing.T) {
	eachShimmedCLI(t, `[ -e proxy ] && . ./proxy`, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		// Only the model is left out of the proxy, under its other name.
		config := filepath.Join(s.Home, ".codex", "config.toml")
		systest.WriteFile(t, config, strings.ReplaceAll(systest.ReadFile(t, config), "127.0.0.1", "localhost"))
		proxy := filepath.Join(bot.Dir, "proxy")
		systest.WriteFile(t, proxy, fmt.Sprintf("export HTTPS_PROXY=%[1]s HTTP_PROXY=%[1]s NO_PROXY=localhost no_proxy=localhost ANTHROPIC_BASE_URL=%s\n",
			refusingProxy(t), strings.Replace(s.Model.URL, "127.0.0.1", "localhost", 1)))

		bot.Ask("hello")
		s.Get("/api/notices").Is(`{"notices":[{"code":"BOT_TOOLS_MISSING", "botId":%q}]}`, bot.ID)

		// A seat that connects late is heard, also by the next deliverd.
		s.Run("restart", "deliverd")
		bot.Ask("still there?")
		bot.Seat().Call("get_self", nil)
		s.Get("/api/notices").Is(`{"notices":[]}`)
		s.Do("POST "+bot.Path+"/restart", nil).Has(http.StatusAccepted)
		bot.Ask("hello")
		s.Get("/api/notices").Is(`{"notices":[{"code":"BOT_TOOLS_MISSING"}]}`)

		expect.NoError(t, os.Remove(proxy))
		for range 2 {
			s.Do("POST "+bot.Path+"/restart", nil).Has(http.StatusAccepted)
			bot.Ask("hello")
			s.Get("/api/notices").Is(`{"notices":[]}`)
		}
	})
}

func TestAnAdoptedOrResumedSeatGivesNoAlarm(t *testing.T) {
	systest.EachCLI(t, func(_ *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask("first")
		s.Run("restart", "deliverd")
		bot.Ask("adopted")
		s.Stop()
		s.Start()
		bot.Ask("resumed")

		bot.ChatIs("owner: first", "bot: *", "owner: adopted", "bot: *", "owner: resumed", "bot: *")
		s.Get("/api/notices").Is(`{"notices":[]}`)
	})
}

// remembersOnlyByRecap checks that the model got a message once, in a new conversation that knows of the old one.
func remembersOnlyByRecap(t *testing.T, s *systest.Server, message string) {
	t.Helper()
	heard := s.AwaitRequest(message).Transcript()
	if _, recap, _ := strings.Cut(heard, "# Before this session"); !strings.Contains(recap, "plum") || strings.Count(heard, message) != 1 {
		t.Errorf("want the old talk as a recap, and the new message once, in:\n%s", heard)
	}
}

func TestAHistoryThatTheProviderRefusesGivesWayToANewConversation(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask("[[sh true]] [[say It is plum.]]")
		s.Model.Poison()

		bot.Ask("What was it?")
		bot.Ask("Thanks.")

		bot.ChatIs("owner: *", "bot: It is plum.", "owner: What was it?", "error CONVERSATION_REFUSED: *new conversation*",
			"bot: echo: What was it?", "owner: Thanks.", "bot: echo: Thanks.")
		remembersOnlyByRecap(t, s, "What was it?")
	})
}

func TestARefusalThatIsNotAboutTheHistoryFailsOnceInWordsAndKeepsTheConversation(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask("[[sh echo pl''um]] [[say Noted.]]")

		bot.Send("[[error 400]]")
		bot.AwaitIdle()
		bot.Ask("And now?")

		bot.ChatIs("owner: *", "bot: Noted.", "owner (failed *): [[error 400]]", "error *: *scripted error 400", "owner: And now?", "bot: *")
		if !strings.Contains(s.AwaitRequest("And now?").Text(), "plum") {
			t.Error("the conversation was given up for nothing")
		}
	})
}

func TestARefusalAfterTheModelHasActedSendsNothingTwice(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, _ *systest.Server, bot *systest.Bot) {
		bot.Ask("hello")
		bot.Send("[[sh echo ran >> runs]] [[error 400]]")
		bot.ChatIs("owner: hello", "bot: *", "owner (failed *): *", "error *: *scripted error 400")
		expect.Equal(t, "the runs", systest.ReadFile(t, filepath.Join(bot.Dir, "runs")), "ran\n")
	})
}

func TestTheTerminalShowsATurnsErrorInWords(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		printed := s.Try("send", bot.ID, "[[error 400]]").Stderr
		if !strings.Contains(printed, "scripted error 400") || strings.Contains(printed, "AITERM_") || strings.Contains(printed, "{") {
			t.Errorf("it printed %q", printed)
		}
	})
}

func TestADamagedSessionFileGivesWayToANewConversation(t *testing.T) {
	for name, damage := range map[string]func(saved string) string{
		"a broken line": func(saved string) string { return strings.ReplaceAll(saved, "It is plum.", "\x00\x00") },
		"a lost end": func(saved string) string {
			before, _, _ := strings.Cut(saved, "Second.")
			return before[:strings.LastIndexByte(before, '\n')+1]
		},
	} {
		t.Run(name, func(t *testing.T) {
			systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
				bot.Ask("[[say It is plum.]]")
				bot.Ask("Second.")
				s.Stop()
				file := sessionFile(t, bot.Home())
				systest.WriteFile(t, file, damage(systest.ReadFile(t, file)))
				s.Start()

				bot.Ask("What was it?")

				bot.ChatIs("owner: *", "bot: *", "owner: *", "bot: *", "owner: What was it?", "error CONVERSATION_LOST: *", "bot: echo: What was it?")
				remembersOnlyByRecap(t, s, "What was it?")
			})
		})
	}
}

// sessionFile finds the one conversation that Claude Code or Codex has saved.
func sessionFile(t *testing.T, home string) string {
	t.Helper()
	claude, _ := fs.Glob(os.DirFS(home), ".claude/projects/*/*.jsonl")
	codex, _ := fs.Glob(os.DirFS(home), ".codex/sessions/*/*/*/*.jsonl")
	found := slices.Concat(claude, codex)
	if len(found) != 1 {
		t.Fatalf("the saved conversations are %q, want one", found)
	}
	return filepath.Join(home, found[0])
}
