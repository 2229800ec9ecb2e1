package guests_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/daemon"
	"bellteam/internal/store/userfile"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// A browser is a program for $BROWSER that notes the tabs which it is asked to open.
type browser struct {
	program, opened string
	person          *systest.Guest
	t               *testing.T
}

func newBrowser(t *testing.T, person *systest.Guest) browser {
	dir := t.TempDir()
	b := browser{filepath.Join(dir, "browser"), filepath.Join(dir, "opened"), person, t}
	expect.NoError(t, os.WriteFile(b.program, []byte("#!/bin/sh\necho \"$1\" >> "+b.opened+"\n"), 0o700))
	return b
}

// answer plays the person in the one tab that has opened, and gives the page on which they end.
func (b browser) answer(allow bool) string {
	var tabs []string
	systest.Eventually(b.t, func() error {
		text, err := os.ReadFile(b.opened)
		if tabs = strings.Fields(string(text)); len(tabs) == 0 {
			return errors.Join(errors.New("no tab has opened"), err)
		}
		return os.Remove(b.opened)
	})
	expect.Equal(b.t, "tabs", len(tabs), 1)
	response, err := http.Get(b.person.Consent(strings.TrimPrefix(tabs[0], b.person.URL+"/authorize"), allow).String())
	expect.NoError(b.t, err)
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

func TestBridgesWithoutAKeyShareOneSignIn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	ana, home := s.CreatePerson("ana"), t.TempDir()
	browser := newBrowser(t, ana)
	command := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), s.Binary, append([]string{"bridge"}, args...)...)
		command.Env = []string{"HOME=" + home, "BELLMAN_URL=" + ana.URL + "/mcp", "BROWSER=" + browser.program}
		return command
	}

	// The first bridge starts although the person takes their time. The others wait for its sign-in.
	bridges := []*systest.Seat{systest.Connect(t, &mcp.CommandTransport{Command: command()})}
	bridges[0].Refused("bellman_whoami", nil, "bellteam bridge login")
	started := make(chan *systest.Seat)
	for range 3 {
		go func() { started <- systest.Connect(t, &mcp.CommandTransport{Command: command()}) }()
	}
	expect.Mentions(t, browser.answer(true), "is signed in")
	bridges = append(bridges, <-started, <-started, <-started)
	systest.Eventually(t, func() error {
		if said := bridges[0].Begin("bellman_rooms", nil)(); !strings.Contains(said, `"rooms"`) {
			return fmt.Errorf("the tools have not come: %s", said)
		}
		return nil
	})
	files, _ := filepath.Glob(filepath.Join(home, ".config/bellteam/logins/*.json"))
	info, err := os.Stat(files[0])
	expect.NoError(t, err)
	expect.Equal(t, "the file's mode", info.Mode().Perm(), 0o600)

	// All refresh at once: when the file says that the token has run out, and when only the server does.
	for round := range 6 {
		var before, after systest.Object
		expect.NoError(t, userfile.ReadJSON(files[0], &before))
		if round%2 == 0 {
			before["expiresAt"] = time.Now().Format(time.RFC3339)
			expect.NoError(t, userfile.WriteJSON(files[0], before))
		} else {
			s.Backdate(daemon.Roomd, 2*time.Hour, `UPDATE oauth_access_tokens SET expires_at = expires_at - ?`)
		}
		var calls []func() string
		for _, bridge := range bridges {
			calls = append(calls, bridge.Begin("bellman_whoami", nil), bridge.Begin("bellman_whoami", nil))
		}
		for _, await := range calls {
			expect.Mentions(t, await(), `"ana"`, `"oauth"`)
		}
		expect.NoError(t, userfile.ReadJSON(files[0], &after))
		expect.Equal(t, "the refresh token is new", after["refreshToken"] != before["refreshToken"], true)
	}
	if _, err := os.Stat(browser.opened); err == nil {
		t.Error("a second tab has opened")
	}

	kept, err := os.ReadFile(files[0])
	expect.NoError(t, err, command("logout").Run(), os.WriteFile(files[0], kept, 0o600))
	bridges[1].Refused("bellman_rooms", nil, "not signed in")

	for _, allow := range []bool{false, true} {
		login, said := command("login"), new(strings.Builder)
		login.Stdout, login.Stderr = said, said
		expect.NoError(t, login.Start())
		browser.answer(allow)
		expect.Equal(t, "login succeeds", login.Wait() == nil, allow)
		expect.Mentions(t, said.String(), map[bool]string{false: "denied", true: `Signed in as "ana"`}[allow])
	}
	bridges[1].Call("bellman_rooms", nil)

	said, _ := command("login", "--url", strings.Replace(ana.URL, "127.0.0.1", "localhost", 1)).CombinedOutput()
	expect.Mentions(t, string(said), "calls itself", ana.URL)
}
