package systest_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

var succeed = expect.NoError

func mentions(tb testing.TB, text string, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			tb.Errorf("%q is missing from\n%s", phrase, text)
		}
	}
}

func sameEntries(tb testing.TB, got, want map[string]string) {
	tb.Helper()
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if got[key] != want[key] {
			tb.Errorf("%s is\n%.2000s\nwant\n%.2000s", key, got[key], want[key])
		}
	}
}

func sameText(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

// plant writes a file, with the folders that lead to it.
func plant(tb testing.TB, path, text string) {
	tb.Helper()
	succeed(tb, os.MkdirAll(filepath.Dir(path), 0o700))
	systest.WriteFile(tb, path, text)
}

// tree describes everything in a folder: its mode, and its content or where it links to.
func tree(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	found := map[string]string{}
	succeed(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		link, _ := os.Readlink(filepath.Join(dir, name))
		if found[name] = info.Mode().String() + link; info.Mode().IsRegular() {
			found[name] += fmt.Sprintf(" %.6x", sha256.Sum256([]byte(systest.ReadFile(tb, filepath.Join(dir, name)))))
		}
		return nil
	}))
	return found
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func output(t *testing.T, dir string, words ...string) string {
	t.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", words, err, printed)
	}
	return strings.TrimSpace(string(printed))
}
