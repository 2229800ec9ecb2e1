// Package acp drives any agent that speaks the Agent Client Protocol, as seen in Gemini CLI 0.72.0 and
// OpenCode 1.19.5.
//
// The SDK gives the protocol's shapes, and harness.Conn carries them. The SDK's own connection closes
// when 1,024 updates wait or a line passes 10 MB, which the replay of a long conversation can cause.
package acp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// Agent is what the protocol leaves open about one program. Only Args is needed.
type Agent struct {
	// Args start it in ACP mode.
	Args []string
	// Tune gives further arguments and variables for a launch.
	Tune func(*pb.Launch) (args, env []string)
	// Prepare writes what it must find on disk when a bot is launched.
	Prepare func(*harness.Host) error
	// AuthMethod is chosen before a session opens, for an agent that insists.
	AuthMethod string
	// RulesFile is a file in the bot's folder that it reads as instructions, and RulesEnd is added to
	// that file. Without one, the instructions go before the first message of each launch.
	RulesFile, RulesEnd string
	// RulesNamed says that Tune gives it the whole path of RulesFile.
	RulesNamed bool
	// OwnSettings are the files in its working folder that could make it act without asking.
	OwnSettings []string
	// EffortsVary says that each model has efforts of its own, and that choosing one in a session
	// changes no setting.
	EffortsVary bool
}

// Runs completes a harness with this agent's adapter.
func (a Agent) Runs(kind harness.Harness) harness.Harness {
	kind.Start, kind.CheckLogin, kind.Models, kind.ACP = a.start, a.checkLogin, a.models, true
	return kind
}

func (a Agent) start(ctx context.Context, host *harness.Host) (harness.Session, bool, error) {
	launch := host.Launch
	if err := a.refuseOwnSettings(host); err != nil {
		return nil, false, err
	}
	if a.Prepare != nil {
		if err := a.Prepare(host); err != nil {
			return nil, false, err
		}
	}
	preamble, err := a.instruct(launch)
	if err != nil {
		return nil, false, err
	}
	s, resumed, err := a.connect(ctx, host)
	if err != nil {
		return nil, false, err
	}
	s.mu.Lock()
	s.preamble = preamble
	s.mu.Unlock()
	return s, resumed, s.Configure(ctx, launch.GetModel(), launch.GetEffort())
}

// checkLogin opens a session, since the protocol has no other way to tell.
func (a Agent) checkLogin(ctx context.Context, host *harness.Host) error {
	_, _, err := a.connect(ctx, host)
	return err
}

func (a Agent) refuseOwnSettings(host *harness.Host) error {
	for _, name := range a.OwnSettings {
		path := filepath.Join(runner.WorkDir(host.Launch), name)
		if _, err := os.Lstat(path); err == nil && harness.Asks(host.Launch) {
			return wouldObey(host, path)
		}
	}
	return nil
}

func wouldObey(host *harness.Host, path string) error {
	return fault.Conflict(driver.CodeExited,
		"%s would obey %s, which can let it act without asking. Move that away, or set the bot's permissions to auto.",
		host.Harness.Title, path)
}

// instruct puts the instructions where the agent reads them, or else gives them as text for a prompt.
// A file is better, as it is still there when the agent has shortened its history.
func (a Agent) instruct(launch *pb.Launch) (preamble string, err error) {
	// A file in the bot's folder is not found from a project, unless the agent is told its path.
	if launch.GetProject() != "" && !a.RulesNamed {
		return standing(launch.GetInstructions()), nil
	}
	if a.RulesFile != "" {
		return "", userfile.Folder(launch.GetDir()).Write(a.RulesFile, []byte(launch.GetInstructions()+"\n"+a.RulesEnd))
	}
	own, err := userfile.Folder(launch.GetDir()).ReadText("AGENTS.md")
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	return standing(launch.GetInstructions() + "\n\n" + own), nil
}

func standing(instructions string) string {
	return "<bellteam-context>\nYour standing instructions.\n\n" + instructions + "\n</bellteam-context>"
}

func (a Agent) spawn(host *harness.Host) (harness.Process, error) {
	var args, env []string
	if a.Tune != nil {
		args, env = a.Tune(host.Launch)
	}
	host.Launch.Env = slices.Concat(host.Launch.GetEnv(), env)
	return host.Spawn(slices.Concat(a.Args, args)...)
}
