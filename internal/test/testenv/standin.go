package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// The programs that the stand-in can play. Aiterm needs both of its own.
var (
	Aiterm      = []string{"aiterm-mcp", "aiterm-wait"}
	Throughline = []string{"throughline"}
)

var buildStandIn = builder("standin", "standin")

// StandIns returns a folder for a PATH, in which the stand-in has these names.
func StandIns(tb testing.TB, names ...string) string {
	tb.Helper()
	program, err := buildStandIn()
	if err != nil {
		tb.Fatal(err)
	}
	dir := tb.TempDir()
	for _, name := range names {
		if err := os.Symlink(program, filepath.Join(dir, name)); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}
