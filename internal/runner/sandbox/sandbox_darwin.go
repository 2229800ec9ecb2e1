package sandbox

import (
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// macOS has no Landlock, so no process is confined or marked.

const searchOnly = unix.O_RDONLY

func kernelVersion() int { return 0 }

func Confine(*exec.Cmd, Rules) {}

func Within(_ *os.Root, do func() error) error { return do() }

func MarkOf(int) (mark uint64, confined bool) { return 0, false }
