package sandbox

import (
	"os/exec"

	"golang.org/x/sys/unix"
)

// macOS has no Landlock, so no process is confined or marked.

const searchOnly = unix.O_RDONLY

func kernelVersion() int { return 0 }

func Confine(*exec.Cmd, Rules) {}

func MarkOf(int) (mark uint64, confined bool) { return 0, false }
