package botenv

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/wait"
)

const (
	// setupLimit is how long a setup.sh holds up its bot. It is left running.
	setupLimit = 30 * time.Minute
	setupPoll  = 100 * time.Millisecond

	codeSetupFailed = "BOT_SETUP_FAILED"
)

// runAndRecord runs the script $1 in the shell $0 and writes its status to the mark, which is
// descriptor 3. The script does not get the mark, or a server that it starts would hold the lock.
const runAndRecord = `"$0" "$1" 3>&-; echo $? >&3`

// A bot's mark says that its setup.sh has been started in this run of the server. It is locked while
// the script runs and then holds the exit status, so any daemon can tell, across its own restarts.
func (p Place) mark(botID string) string { return p.Root.ThisRun("setup-" + botID) }

func (p Place) setupLog(botID string) string {
	return filepath.Join(p.Root.Bot(botID), "environment", "setup.log")
}

// StartSetup starts a bot's setup.sh, unless it has none or it has run since the server started.
// While the script waits for the owner it fails with CodeAwaitsApproval, and can be called again.
func (p Place) StartSetup(ctx context.Context, botID string) error {
	if _, err := os.Stat(p.mark(botID)); err == nil {
		return nil
	}
	path, unusable := p.script(ctx, botID, "setup.sh")
	if _, isFault := fault.As(unusable); isFault {
		return unusable
	}
	mark, err := os.OpenFile(p.mark(botID), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer mark.Close()
	if errors.Is(unusable, fs.ErrNotExist) {
		return nil
	} else if unusable != nil {
		return fault.Conflict(codeSetupFailed, "%v. The script was not run.", unusable)
	}
	if err := syscall.Flock(int(mark.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	log, err := os.OpenFile(p.setupLog(botID), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	variables, err := p.endingWithServer(p.base(botID))
	if err != nil {
		return err
	}

	cmd := exec.Command("/bin/sh", "-c", runAndRecord, shell(), path)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Root.Bot(botID), variables, log, log
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{mark}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // The mark has the status.
	return nil
}

// IsSettingUp reports whether a bot still has to wait for its setup.sh.
func (p Place) IsSettingUp(botID string) bool {
	running, since := p.setupState(botID)
	return running && time.Since(since) < setupLimit
}

func (p Place) setupState(botID string) (running bool, since time.Time) {
	mark, err := os.Open(p.mark(botID))
	if err != nil {
		return false, since
	}
	defer mark.Close()
	info, err := mark.Stat()
	if err != nil {
		return false, since
	}
	return errors.Is(syscall.Flock(int(mark.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK), info.ModTime()
}

// AwaitSetup returns when a bot no longer has to wait for its setup.sh.
func (p Place) AwaitSetup(ctx context.Context, botID string) error {
	for p.IsSettingUp(botID) {
		if !wait.For(ctx, setupPoll) {
			return ctx.Err()
		}
	}
	return nil
}

// SetupTrouble gives a fault if a setup.sh that has been waited for has failed or is still running.
func (p Place) SetupTrouble(botID string) error {
	if running, _ := p.setupState(botID); running {
		return fault.Conflict(codeSetupFailed, "A bot's setup.sh is still running after %v, so the bot goes on without it. See %s.", setupLimit, p.setupLog(botID))
	}
	recorded, _ := os.ReadFile(p.mark(botID))
	if status := strings.TrimSpace(string(recorded)); status != "" && status != "0" {
		return fault.Conflict(codeSetupFailed, "A bot's setup.sh ended with status %s, and the bot goes on without it. See %s.", status, p.setupLog(botID))
	}
	return nil
}
