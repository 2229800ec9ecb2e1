package server_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestUpRefusesWhatCannotWorkAndSaysWhy(t *testing.T) {
	t.Parallel()
	running, s := systest.Start(t), systest.New(t)
	systest.CommandFails(t, running.Try("up", "--listen", "127.0.0.1:0"), "already running", running.Root)
	running.Get("/readyz")

	shared, file := filepath.Join(filepath.Dir(s.Root), "shared"), filepath.Join(t.TempDir(), "file")
	expect.NoError(t, os.Mkdir(shared, 0o755), os.Chmod(shared, 0o755), os.WriteFile(file, nil, 0o600))
	up := func(flags ...string) systest.Outcome {
		return s.Try(append([]string{"up", "--listen", "127.0.0.1:0", "--mcp-listen", "127.0.0.1:0", "--guest-listen", "127.0.0.1:0"}, flags...)...)
	}
	systest.CommandFails(t, up("--listen", strings.TrimPrefix(running.URL, "http://")), "in use", "--listen")
	systest.CommandFails(t, up("--listen", "4180"), "HOST:PORT")
	systest.CommandFails(t, up("--listen", ":70000"), "HOST:PORT")
	systest.CommandFails(t, up("--mcp-listen", ":0"), "loopback")
	systest.CommandFails(t, up("--permissions", "always"), "ask", "auto")
	systest.CommandFails(t, up("--owner-from", "home"), "192.168.1.0/24")
	systest.CommandFails(t, up("--allow-host", "https://bell.example/"), "bell.example", "host name")
	systest.CommandFails(t, up("--grace=-1s"), "negative")
	systest.CommandFails(t, up("--idle-close=-1s"), "negative")
	systest.CommandFails(t, up("--run-dir", shared), "0700")
	systest.CommandFails(t, up("--run-dir", filepath.Join(shared, strings.Repeat("long", 30))), "too long")
	systest.CommandFails(t, up("--root", file), "--root")

	database, text := filepath.Join(s.Root, "state", "deliverd.db"), strings.Repeat("This is no database. ", 500)
	systest.WriteFile(t, database, text)
	systest.CommandFails(t, up(), "deliverd cannot start", database)
	if systest.ReadFile(t, database) != text {
		t.Error("the file was changed")
	}
	for _, command := range [][]string{{"status"}, {"bots"}, {"restart", "--all"}, {"send", "Mio", "hello"}} {
		systest.CommandFails(t, s.Try(command...), "not running", "bellteam up")
	}
}

func TestVariablesStandInForFlags(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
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
		systest.CommandFails(t, s.Try("up", flag, "127.0.0.1:0"), "127.0.0.1:"+port+" is in use")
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
	expect.NoError(t, os.Rename(short, s.Root), os.MkdirAll(filepath.Join(s.Home, "tmp"), 0o700))
	s.Start()
	if answer := s.Run("send", id, "hello"); answer != "echo: hello\n" {
		t.Errorf("the answer is %q", answer)
	}
	sockets, err := os.Readlink(filepath.Join(s.Root, "run"))
	expect.NoError(t, err)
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
	expect.NoError(t, err)
}
