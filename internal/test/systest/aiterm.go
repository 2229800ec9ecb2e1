package systest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bellteam/internal/test/expect"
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

// TroubleAiterm has the stand-in misbehave in one of the ways that its troubles.go lists.
func (s *Server) TroubleAiterm(name, detail string) {
	s.tb.Helper()
	dir := filepath.Join(s.Home, "tmp", "aiterm-troubles")
	expect.NoError(s.tb, os.MkdirAll(dir, 0o700))
	expect.NoError(s.tb, os.WriteFile(filepath.Join(dir, name), []byte(detail), 0o600))
}
