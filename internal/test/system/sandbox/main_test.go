package sandbox_test

import (
	"path/filepath"
	"testing"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
	"bellteam/internal/test/trespass"
)

func TestMain(m *testing.M) {
	trespass.RunIfProbe()
	testenv.Main(m)
}

func needLandlock(t *testing.T) {
	t.Helper()
	if sandbox.Version() == 0 {
		t.Skip("this system has no Landlock")
	}
}

// ownHome gives the server's user a home apart from the CLIs', as most have.
func ownHome(s *systest.Server) string {
	home := filepath.Join(filepath.Dir(s.Root), "user")
	s.Env = append(s.Env, "HOME="+home)
	return home
}
