// Package runner starts all of a bot's code: its CLI, env.sh, setup.sh and scheduled commands.
//
// A Runner works out a bot's environment. Bot.Command then makes each process, and is the only place
// that does, so it is also where the process is confined.
package runner

import (
	"cmp"
	"context"
	"os/exec"
	"syscall"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// A Runner runs the code of the bots in one data folder.
type Runner struct {
	Root layout.Root
	// Home is the owner's HOME for the CLIs, from which each bot's own is made.
	Home string
	// Review says whether a bot's script may run. Without it, none does.
	Review Reviewer
	// Reach is needed to start a bot's code, and to open a path for a bot.
	Reach ReachFinder
}

// A Bot is all that a bot's code starts with. It is plain data, so that it can be sent to a keeper.
type Bot struct {
	Dir string
	Env Variables
	// Reach is nil for a CLI that runs for no bot, which is not confined.
	Reach *pb.Reach
}

// BotOf gives the Bot that a launch carries.
func BotOf(launch *pb.Launch) Bot {
	return Bot{Dir: WorkDir(launch), Env: launch.GetEnv(), Reach: launch.GetReach()}
}

// WorkDir is the folder in which a launch's CLI runs.
func WorkDir(launch *pb.Launch) string { return cmp.Or(launch.GetProject(), launch.GetDir()) }

// Command prepares the program at a path to run as the bot, within its reach.
func (b Bot) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := b.Env.Command(ctx, path, args...)
	cmd.Dir = b.Dir
	if b.Reach.GetConfined() {
		sandbox.Confine(cmd, sandbox.Rules{
			Landlock:    int(b.Reach.GetLandlock()),
			Read:        b.Reach.GetRead(),
			Write:       b.Reach.GetWrite(),
			UnixSockets: b.Reach.GetUnixSockets(),
			ClosedPorts: b.Reach.GetClosedPorts(),
			Mark:        uint64(b.Reach.GetMark()),
		})
	}
	return cmd
}

// StopAsGroup has the end of a command's context signal its children too. A CLI's launcher script, for
// one, has the real program as its child.
func StopAsGroup(cmd *exec.Cmd, signal syscall.Signal) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, signal) }
}
