package botenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"bellteam/internal/daemon"
)

// scriptVariable marks what the bots' scripts start, such as a database or an ssh-agent, with the run
// of the server that it belongs to.
const scriptVariable = "BELLTEAM_SCRIPT_OF"

// awaitAndSweep waits for its input, the lifeline, to end. A shell does the waiting, since it takes a
// small part of the memory that our own program $0 would.
const awaitAndSweep = `read -r _; exec "$0" sweep "$1"`

// endingWithServer marks a script's variables, so that whatever it leaves running ends with the
// supervisor, however that dies. Otherwise the next start would run a second copy beside it.
func (p Place) endingWithServer(variables Variables) (Variables, error) {
	mark := fmt.Sprintf("%s=%d:%s", scriptVariable, os.Getppid(), p.Root)
	claim := p.Root.ThisRun("sweeper")
	err := os.Mkdir(claim, 0o700)
	if err == nil {
		if err = startSweeper(mark); err != nil {
			_ = os.Remove(claim) // The next script tries again.
		}
	} else if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return variables.With(mark), err
}

func startSweeper(mark string) error {
	lifeline, err := daemon.Inherited(daemon.FileLifeline)
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command("/bin/sh", "-c", awaitAndSweep, program, mark)
	cmd.Stdin, cmd.Env, cmd.SysProcAttr = lifeline, []string{}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // It outlives us, unless someone kills it.
	return nil
}
