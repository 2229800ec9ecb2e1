package runner

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"bellteam/internal/runner/proctree"
	"bellteam/internal/runner/sandbox"
	"bellteam/internal/store/layout"
)

// scriptVariable marks what the bots' scripts start, such as a database or an ssh-agent, with the run
// of the server that it belongs to.
const scriptVariable = "BELLTEAM_SCRIPT_OF"

// awaitAndSweep runs our program $0 once its input, the lifeline, has ended. A shell does the waiting,
// because it takes far less memory.
const awaitAndSweep = `read -r _; exec "$0" sweep "$1"`

// forScript gives the Bot for env.sh or setup.sh. Its variables are marked, so that what the script leaves
// running ends with the supervisor. Otherwise the next start would run a second copy beside it.
func (r Runner) forScript(ctx context.Context, botID string) (Bot, error) {
	reach, err := r.Reach(ctx, botID, "")
	if err != nil {
		return Bot{}, err
	}
	mark := fmt.Sprintf("%s=%d:%s", scriptVariable, os.Getppid(), r.Root)
	claim := r.Root.ThisRun("sweeper")
	err = os.Mkdir(claim, 0o700)
	if err == nil {
		if err = r.startSweeper(mark); err != nil {
			_ = os.Remove(claim) // The next script tries again.
		}
	} else if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return Bot{Dir: r.Root.Bot(botID), Env: r.base(botID, reach).With(mark), Reach: reach}, err
}

// Mark gives the number that a confined bot's processes bear. It is never 0, and never stands for "no limit".
func Mark(root layout.Root, botID string) uint64 {
	digest := sha256.Sum256([]byte(root.Bot(botID)))
	return binary.BigEndian.Uint64(digest[:])>>2 | 1
}

// EndProcesses ends a bot's commands, and what its scripts have left running. Those that started unconfined are known only
// by their variables, so an orphan among them that has cleared its environment is missed.
func (r Runner) EndProcesses(botID string) {
	wanted := Mark(r.Root, botID)
	proctree.EndWhere(func(pid int) bool {
		mark, _ := sandbox.MarkOf(pid)
		return mark == wanted
	})
	proctree.EndMarked("BELLTEAM_PROJECT=" + r.Root.Bot(botID))
}

func (r Runner) startSweeper(mark string) error {
	keepers, err := NewKeepers(r.Root)
	if err != nil {
		return err
	}
	cmd := exec.Command("/bin/sh", "-c", awaitAndSweep, keepers.Program, mark)
	cmd.Stdin, cmd.Env, cmd.SysProcAttr = keepers.Lifeline, []string{}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // It outlives us, unless someone kills it.
	return nil
}
