package server_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAFullDiskRefusesSendsLosesNoAnswerAndRecovers(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	cloud := s.StandInForCloud()
	fill := startOnASmallDisk(t, s)
	laptop := cloud.Browser("laptop")
	bot := s.CreateBot("Mio", "claude")
	bot.Send("[[hold work]] [[say Finished.]]")
	s.AwaitHold("work")

	makeRoom := fill()
	bot.Post(systest.Object{"message": strings.Repeat("x", 200_000)}).Refuses(http.StatusServiceUnavailable, "DISK_FULL", "disk is full")
	awaitHealth(t, s, http.StatusServiceUnavailable)
	laptop.Next().Is(`{"payload":{"body":"The server's disk is full"}}`)
	s.Model.Release("work")
	systest.Eventually(t, func() error { return s.Get(bot.Path + "/screen").Fits(`{"screen":"*\nFinished.*"}`) })

	makeRoom()
	awaitHealth(t, s, http.StatusOK)
	bot.AwaitIdle()
	bot.Send("again")
	bot.ChatIs("owner: [[hold work]]*", "bot: Finished.", "owner: again", "bot: echo: again")
}

func awaitHealth(t *testing.T, s *systest.Server, want int) {
	t.Helper()
	systest.Eventually(t, func() error {
		if got := s.Do("GET /healthz", nil); got.Status != want {
			return fmt.Errorf("/healthz answers %d %s, want %d", got.Status, got.Raw, want)
		}
		return nil
	})
}

// startOnASmallDisk puts the server's databases on a file system of 16 MiB that only it can see.
func startOnASmallDisk(t *testing.T, s *systest.Server) (fill func() (makeRoom func())) {
	unshare := "unshare --mount"
	if os.Geteuid() != 0 {
		unshare += " --map-root-user"
	}
	if output, err := exec.Command("sh", "-c", unshare+" true").CombinedOutput(); err != nil {
		t.Skipf("this system allows no mount namespace: %s", output)
	}
	state, binary := filepath.Join(s.Root, "state"), s.Binary
	s.Binary = filepath.Join(t.TempDir(), "bellteam")
	wrapper := fmt.Sprintf(`#!/bin/sh
exec %s sh -c 'mkdir -p "$0" && mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"' %q %q "$@"
`, unshare, state, binary)
	if err := os.WriteFile(s.Binary, []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	s.Tokenless = true // The command cannot see the server's secret.
	s.Start()
	s.Binary = binary
	s.Token = s.Do("POST /api/pairing", `{}`, systest.NoToken).Has(201).Text("token")

	filler := fmt.Sprintf("/proc/%d/root%s/filler", s.PID(), state)
	return func() func() {
		if err := os.WriteFile(filler, make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
		return func() { _ = os.Remove(filler) }
	}
}
