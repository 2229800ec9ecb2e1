package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

// Every process initialises every package, so a byte there counts seven times in the idle memory.
func TestNoPackageOfOursAllocatesMuchAsItIsInitialised(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Env = append(s.Env, "GODEBUG=inittrace=1")
	seen := 0
	for line := range strings.Lines(s.Try("version").Stderr) {
		var name, at, took string
		var bytes int
		if _, err := fmt.Sscanf(line, "init bellteam/%s %s ms, %s ms clock, %d bytes", &name, &at, &took, &bytes); err != nil || strings.HasPrefix(name, "proto/") {
			continue
		}
		if seen++; bytes > 64<<10 {
			t.Errorf("%s allocates %d bytes; text.Pattern or sync.OnceValue puts that off", name, bytes)
		}
	}
	if seen == 0 {
		t.Error("the trace names none of our packages")
	}
}
