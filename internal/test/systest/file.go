package systest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
)

// ReadFile returns a file's text.
func ReadFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	expect.NoError(tb, err)
	return string(data)
}

// WriteFile saves a file in place, as an editor may.
func WriteFile(tb testing.TB, path, text string) {
	tb.Helper()
	expect.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
}

// A Gate holds a bot in the middle of a shell command, as [[hold]] holds it in the middle of a reply.
type Gate struct {
	// Command waits until the gate is open. It has no quotes, so it can stand inside JSON.
	Command string
	// Dir is empty until the command has started.
	Dir string

	tb              testing.TB
	reached, opened string
}

// NewGate returns a closed gate.
func NewGate(tb testing.TB) *Gate {
	dir := tb.TempDir()
	g := &Gate{Dir: dir, tb: tb, reached: filepath.Join(dir, "reached"), opened: filepath.Join(dir, "opened")}
	// It also gives up when the test is over and its folder gone.
	g.Command = fmt.Sprintf("touch %s; while test -e %[1]s -a ! -e %s; do sleep 0.05; done", g.reached, g.opened)
	return g
}

// Await returns once the command is running.
func (g *Gate) Await() {
	g.tb.Helper()
	Eventually(g.tb, func() error {
		_, err := os.Stat(g.reached)
		return err
	})
}

// Open lets the command end.
func (g *Gate) Open() {
	g.tb.Helper()
	WriteFile(g.tb, g.opened, "")
}
