package harnesses_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

// filesWith lists the files in a folder that hold a text.
func filesWith(dir, text string) (holders []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
				holders = append(holders, path)
			}
		}
		return nil // A running CLI's files come and go.
	})
	return holders
}

func TestABotHasItsOwnHomeWithTheOwnersConfiguration(t *testing.T) {
	for harness, instructions := range map[string]string{"claude": ".claude/CLAUDE.md", "codex": ".codex/AGENTS.md"} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s := systest.New(t)
			skill := "." + harness + "/skills/pruning/SKILL.md"
			systest.Plant(t, filepath.Join(s.Home, instructions), "Speak of tulips.\n")
			systest.Plant(t, filepath.Join(s.Home, skill), "---\nname: pruning\ndescription: Cuts roses back.\n---\nCut above a bud.\n")
			s.Flags = []string{"--permissions", "auto"}
			s.Start()
			mio, ren := s.CreateBot("Mio", harness), s.CreateBot("Ren", harness)

			answer := mio.Ask("The password is plum. [[sh echo $HOME $TMPDIR; cat ~/" + skill + "; echo Speak of weeds. > ~/" + instructions + "]]")
			expect.Mentions(t, answer, mio.Home()+" "+mio.Home()+"/tmp", "Cut above a bud.")
			ren.Ask("hello")
			expect.Mentions(t, s.AwaitRequest("hello").Text(), "Speak of tulips.", "pruning")
			reading := fmt.Sprintf("[[sh ls %s %s; echo x > ~/%s]]", mio.Home(), s.Home, skill)
			expect.Equal(t, "refusals", strings.Count(ren.Ask(reading), "Permission denied"), 3)
			expect.Equal(t, "Mio's words in the owner's HOME", filesWith(s.Home, "is plum"), nil)
			expect.Equal(t, "Mio's words in Ren's HOME", filesWith(ren.Home(), "is plum"), nil)

			// The conversation goes to the trash and comes back, to the owner's settings as they are by then.
			s.Do("DELETE "+mio.Path, nil)
			systest.Eventually(t, func() error {
				if systest.Exists(mio.Home()) || filesWith(filepath.Join(s.Root, "trash", "homes", mio.ID), "is plum") == nil {
					return fmt.Errorf("%s is not in the trash", mio.Home())
				}
				return nil
			})
			systest.Plant(t, filepath.Join(s.Home, instructions), "Speak of lilies.\n")
			s.Do("POST "+mio.Path+"/restore", nil).Has(200)
			mio.Ask("What is it?")
			expect.Mentions(t, s.AwaitRequest("What is it?").Text(), "Speak of lilies.")
			expect.Equal(t, "resumed", s.AwaitRequest("What is it?").HasCalls(), true)
		})
	}
}

func TestTheServerRefreshesALoginOnceForAllAndNoBotHasItsRefreshToken(t *testing.T) {
	for _, harness := range systest.Harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s := systest.New(t)
			login := s.SignOut().Logins[harness]
			s.Model.RequireToken(login.Takes)
			expect.NoError(t, login.Save(s.Home, time.Hour))
			s.Start()
			bots := []*systest.Bot{s.CreateBot("Mio", harness), s.CreateBot("Ren", harness)}
			askAll := func(text string, refreshes int) {
				t.Helper()
				for _, bot := range bots {
					bot.Send(text)
				}
				for _, bot := range bots {
					bot.AwaitItem(`{"message":%q}`, "echo: "+text)
					bot.AwaitIdle()
				}
				worked, spent := login.Refreshes()
				expect.Equal(t, "refreshes and uses of a spent token, after "+text, []int{worked, spent}, []int{refreshes, 0})
				expect.Equal(t, "the bots' files with a refresh token", filesWith(filepath.Join(s.Root, "homes"), scripted.RefreshToken), nil)
			}
			askAll("a valid token", 0)
			seat := bots[0].SeatPID()

			expect.NoError(t, login.Save(s.Home, -time.Minute))
			askAll("an expired token", 1)

			// With no message to prompt it.
			expect.NoError(t, login.Save(s.Home, 4*time.Minute))
			systest.Eventually(t, func() error {
				if worked, _ := login.Refreshes(); worked < 2 {
					return fmt.Errorf("%d refreshes", worked)
				}
				return nil
			})
			askAll("a token that was about to expire", 2)

			login.Revoke()
			bots[0].Send("refused")
			bots[0].AwaitItem(`{"message":"refused", "delivery":"failed"}`)
			askAll("a revoked token", 3)
			s.Get("/api/notices").Is(`{"notices":[]}`)

			login.GoDown()
			expect.NoError(t, login.Save(s.Home, 4*time.Minute))
			askAll("a token that cannot be refreshed and still works", 3)
			expect.Equal(t, "Mio's seat", bots[0].SeatPID(), seat)
		})
	}
}

func TestTheServerRefreshesClaudeCodesLoginToAnMCPServer(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	garden := httptest.NewServer(routes)
	defer garden.Close()
	answer := func(pattern, body string) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, strings.ReplaceAll(body, "URL", garden.URL))
		})
	}
	answer("GET /.well-known/oauth-authorization-server",
		`{"issuer":"URL", "authorization_endpoint":"URL/authorize", "token_endpoint":"URL/token", "response_types_supported":["code"]}`)
	answer("POST /token", `{"access_token":"second-access", "refresh_token":"second-refresh", "expires_in":3600, "token_type":"Bearer"}`)

	s := systest.New(t)
	server := `{"type":"http","url":"` + garden.URL + `/mcp","headers":{}}`
	systest.Plant(t, s.Home+"/.claude.json", `{"mcpServers":{"garden":`+server+`}}`)
	systest.Plant(t, s.Home+"/.claude/.credentials.json", fmt.Sprintf(`{"mcpOAuth":{"garden|%.8x":{"serverName":"garden",
		"serverUrl":"%s/mcp", "clientId":"c", "accessToken":"first-access", "refreshToken":"first-refresh", "expiresAt":%d}}}`,
		sha256.Sum256([]byte(server)), garden.URL, time.Now().Add(3*time.Minute).UnixMilli()))
	home := filepath.Join(s.Root, "homes", "bot-1")
	expect.NoError(t, os.MkdirAll(home, 0o700))
	s.Start()
	systest.Eventually(t, func() error {
		if filesWith(home, "second-access") == nil {
			return fmt.Errorf("%s lacks the new token", home)
		}
		return nil
	})
	expect.Equal(t, "the bot's files with a refresh token", filesWith(home, "-refresh"), nil)
}

func TestASeatOnAitermIsConfinedAndHasItsOwnTmuxServer(t *testing.T) {
	t.Parallel()
	s := systest.StartOnAiterm(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "codex")
	const tmux = "tmux -S $TMPDIR/claude-tmux-sockets/claude.sock "
	answer := mio.Ask("[[sh " + tmux + "new-session -d -s mine sleep 600; " + tmux + "list-sessions -F '#S #{pid}']]")
	var server int
	if _, err := fmt.Sscanf(answer, "result: mine %d", &server); err != nil {
		t.Fatalf("tmux said %q", answer)
	}
	answer = ren.Ask(fmt.Sprintf("[[sh %s list-sessions; ls %s/state/aiterm %s %s]]", tmux, s.Root, s.Home, mio.Home()))
	if strings.Contains(answer, "mine:") || strings.Count(answer, "Permission denied") != 3 {
		t.Errorf("Ren's shell said %q", answer)
	}

	ren.Ask(strings.Repeat("long ", 13_000) + "and the end")
	expect.Mentions(t, ren.Ask("[[sh tail -c 40 ~/.bellteam/aiterm/*/*.txt]]"), "and the end")

	s.Do("DELETE "+mio.Path, nil)
	systest.Eventually(t, func() error {
		if syscall.Kill(server, 0) == nil {
			return fmt.Errorf("Mio's tmux server, %d, still runs", server)
		}
		return nil
	})
}
