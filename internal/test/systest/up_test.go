package systest_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/systest"
)

// commandFails checks that a subcommand prints only an error, which holds each of the words.
func commandFails(t *testing.T, outcome systest.Outcome, words ...string) {
	t.Helper()
	for _, word := range words {
		if outcome.Code == 0 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, word) {
			t.Errorf("got %+v, want an error that mentions %q", outcome, word)
		}
	}
}

func TestUpRefusesWhatCannotWorkAndSaysWhy(t *testing.T) {
	t.Parallel()
	running, s := systest.Start(t), systest.New(t)
	commandFails(t, running.Try("up", "--listen", "127.0.0.1:0"), "already running", running.Root)
	running.Get("/readyz")

	shared, file := filepath.Join(filepath.Dir(s.Root), "shared"), filepath.Join(t.TempDir(), "file")
	succeed(t, os.Mkdir(shared, 0o755), os.Chmod(shared, 0o755), os.WriteFile(file, nil, 0o600))
	up := func(flags ...string) systest.Outcome {
		return s.Try(append([]string{"up", "--listen", "127.0.0.1:0", "--mcp-listen", "127.0.0.1:0", "--guest-listen", "127.0.0.1:0"}, flags...)...)
	}
	commandFails(t, up("--listen", strings.TrimPrefix(running.URL, "http://")), "in use", "--listen")
	commandFails(t, up("--listen", "4180"), "HOST:PORT")
	commandFails(t, up("--listen", ":70000"), "HOST:PORT")
	commandFails(t, up("--mcp-listen", ":0"), "loopback")
	commandFails(t, up("--permissions", "always"), "ask", "auto")
	commandFails(t, up("--owner-from", "home"), "192.168.1.0/24")
	commandFails(t, up("--allow-host", "https://bell.example/"), "bell.example", "host name")
	commandFails(t, up("--grace=-1s"), "negative")
	commandFails(t, up("--idle-close=-1s"), "negative")
	commandFails(t, up("--run-dir", shared), "0700")
	commandFails(t, up("--run-dir", filepath.Join(shared, strings.Repeat("long", 30))), "too long")
	commandFails(t, up("--root", file), "--root")

	database, text := filepath.Join(s.Root, "state", "deliverd.db"), strings.Repeat("This is no database. ", 500)
	systest.WriteFile(t, database, text)
	commandFails(t, up(), "deliverd cannot start", database)
	if systest.ReadFile(t, database) != text {
		t.Error("the file was changed")
	}
	for _, command := range [][]string{{"status"}, {"bots"}, {"restart", "--all"}, {"send", "Mio", "hello"}} {
		commandFails(t, s.Try(command...), "not running", "bellteam up")
	}
}

func TestVariablesStandInForFlags(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	defer taken.Close()
	port := fmt.Sprint(taken.Addr().(*net.TCPAddr).Port)
	plain := s.Env
	for variable, flag := range map[string]string{
		"BELLTEAM_LISTEN=127.0.0.1:" + port:     "--mcp-listen",
		"BELLTEAM_WEB_PORT=" + port:             "--mcp-listen",
		"BELLTEAM_MCP_LISTEN=127.0.0.1:" + port: "--listen",
		"BELLTEAM_INTERNAL_PORT=" + port:        "--listen",
	} {
		s.Env = append(slices.Clip(plain), variable)
		commandFails(t, s.Try("up", flag, "127.0.0.1:0"), "127.0.0.1:"+port+" is in use")
	}

	// A flag wins over a variable, and an empty variable is no setting.
	s.Env = append(s.Env, "BELLTEAM_WEB_PORT="+port, "BELLTEAM_DRIVER=", "BELLTEAM_TRUST_PROXY=",
		"BELLTEAM_PERMISSIONS=auto", "BELLTEAM_ALLOW_HOST=one.example, two.example", "BELLTEAM_OWNER_FROM=10.0.0.0/8, 127.0.0.1")
	s.Start()
	s.Do("GET "+s.CreateBot("Mio", "claude").Path, nil, "Host: two.example").Has(200).Is(`{"bot":{"permissions":"auto"}}`)
}

func TestARootMayBeLongerThanASocketsPathAndHoldAnyCharacter(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	short := s.Root
	s.Start()
	id := s.CreateBot("Mio", "claude").ID
	s.StopWith(syscall.SIGKILL) // It leaves its sockets, which move with the root.

	s.Root = filepath.Join(filepath.Dir(short), "-my data, 100% [ベル]?#"+strings.Repeat("long", 30))
	s.Flags = []string{"--home", filepath.Join(s.Root, "home")}
	succeed(t, os.Rename(short, s.Root), os.MkdirAll(filepath.Join(s.Home, "tmp"), 0o700))
	s.Start()
	if answer := s.Run("send", id, "hello"); answer != "echo: hello\n" {
		t.Errorf("the answer is %q", answer)
	}
	sockets, err := os.Readlink(filepath.Join(s.Root, "run"))
	succeed(t, err)
	if info, err := os.Stat(sockets); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the sockets' folder is %v, %v", info, err)
	}
	s.Stop()
	if _, err := os.Stat(sockets); err == nil {
		t.Errorf("%s is left", sockets)
	}

	chosen := filepath.Join(filepath.Dir(short), "sockets")
	s.Flags = append(s.Flags, "--run-dir", chosen)
	s.Start()
	s.AwaitReady("deliverd", 0)
	_, err = os.Stat(filepath.Join(chosen, "deliverd.sock"))
	succeed(t, err)
}
