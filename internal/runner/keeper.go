package runner

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"

	"bellteam/internal/daemon"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/store/layout"
)

// Keepers starts keepers. A keeper is a process of BellTeam's own, such as a seat, that is the parent of
// a bot's code. It outlives the daemon that starts it, and ends with the supervisor.
type Keepers struct {
	Root layout.Root
	// Program is a path and not /proc/self/exe, so that a new keeper runs a binary that has been replaced.
	Program  string
	Lifeline *os.File
}

// NewKeepers is for a process that the supervisor has started.
func NewKeepers(root layout.Root) (Keepers, error) {
	program, programErr := os.Executable()
	lifeline, err := daemon.Inherited(daemon.FileLifeline)
	return Keepers{Root: root, Program: program, Lifeline: lifeline}, cmp.Or(programErr, err)
}

// Command prepares the keeper of a launch, which inherits one named file.
func (k Keepers) Command(launchID, fileName string, file *os.File, args ...string) *exec.Cmd {
	cmd := exec.Command(k.Program, args...)
	// A keeper only passes data on, which more threads make slower.
	cmd.Env = append(proctree.Marks(k.Root, launchID), "GOMAXPROCS=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	daemon.PassFiles(cmd, map[string]*os.File{fileName: file, daemon.FileLifeline: k.Lifeline})
	return cmd
}
