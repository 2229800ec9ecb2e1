package systest

import (
	"path/filepath"
	"slices"
	"testing"

	"bellteam/internal/test/testenv"
)

// StartOnAiterm returns a server whose new bots run on the Aiterm driver.
func StartOnAiterm(tb testing.TB, flags ...string) *Server {
	tb.Helper()
	s := New(tb)
	s.InstallAiterm()
	s.Flags = append([]string{"--permissions", "auto"}, flags...)
	s.Start()
	return s
}

// InstallAiterm puts the stand-ins for Aiterm and Throughline on the PATH of the next Start, and has it choose them.
func (s *Server) InstallAiterm() {
	s.tb.Helper()
	s.Install(testenv.StandIns(s.tb, slices.Concat(testenv.Aiterm, testenv.Throughline)...))
	s.Env = append(s.Env, "BELLTEAM_DRIVER=auto")
}

// TroubleAiterm has the stand-in misbehave in one of the ways that its troubles.go lists: the server's own,
// and that of each bot that has been launched.
func (s *Server) TroubleAiterm(name, detail string) {
	s.tb.Helper()
	homes, _ := filepath.Glob(filepath.Join(s.Root, "homes", "*")) // Only a bad pattern fails.
	for _, home := range append(homes, s.Home) {
		Plant(s.tb, filepath.Join(home, "tmp", "aiterm-troubles", name), detail)
	}
}
