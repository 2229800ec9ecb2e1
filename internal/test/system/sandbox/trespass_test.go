package sandbox_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/trespass"
)

func TestABotsCodeReachesNothingOfOthersUnderEachLandlock(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.New(t)
	// The owner trusts the very address that bots have.
	s.Flags = []string{"--owner-from", "127.0.0.1"}
	site := trespass.Site{Server: s, DataFolder: layout.Root(s.Root), UserHome: ownHome(s), OwnURL: func() string { return s.URL }}
	site.Shell = func(script, input string) string {
		shell := exec.Command("/bin/sh", "-c", script)
		shell.Stdin = strings.NewReader(input)
		printed, err := shell.Output()
		expect.NoError(t, err)
		return string(printed)
	}
	s.Start()
	scene := trespass.SetUp(t, site)
	restart := func() {
		s.Stop()
		s.Start()
	}

	// These are the versions of Debian 12, Ubuntu 24.04, Debian 13 and Linux 7.1.
	for _, version := range []int{2, 4, 6, 9} {
		if version > sandbox.Version() {
			t.Logf("this kernel cannot play Landlock %d", version)
			continue
		}
		s.Env = append(s.Env, fmt.Sprint("BELLTEAM_LANDLOCK=", version))
		scene.Round(t, restart)
		s.Get("/api/system/sandbox").Is(`{"sandbox":{"landlock":%d}}`, version)
	}
	scene.Unconfine()
	scene.Round(t, restart)
}
