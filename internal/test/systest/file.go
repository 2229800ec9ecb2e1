package systest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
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

// Plant writes a file, with the folders that lead to it.
func Plant(tb testing.TB, path, text string) {
	tb.Helper()
	expect.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
	WriteFile(tb, path, text)
}

// Tree describes everything in a folder: its mode, and its content or where it links to.
func Tree(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	found := map[string]string{}
	expect.NoError(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		link, _ := os.Readlink(filepath.Join(dir, name))
		if found[name] = info.Mode().String() + link; info.Mode().IsRegular() {
			found[name] += fmt.Sprintf(" %.6x", sha256.Sum256([]byte(ReadFile(tb, filepath.Join(dir, name)))))
		}
		return nil
	}))
	return found
}

// WriteFiles writes executable files into dir, by their relative names.
func WriteFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		expect.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		expect.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
}

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
