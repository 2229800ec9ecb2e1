package launcher

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/project"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// enterProject has a launch run in the bot's project. If that cannot be, the owner is told, and the bot
// works in its own folder.
func (l *Launcher) enterProject(ctx context.Context, bot *pb.Bot, launch *pb.Launch) error {
	if bot.GetAccess().GetProject() == "" {
		return nil
	}
	dir, trouble := l.Projects.Enter(ctx, bot, launch.GetSeatId())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	l.entered.Store(launch.GetSeatId(), l.statWorkDir(bot, launch.GetSeatId()))
	if trouble != nil {
		cause := fault.From(trouble)
		trouble = fault.Conflict(cause.Code, "%s Until then, %s works in its own folder.", cause.Message, bot.GetProfile().GetName())
	}
	notice.Report(ctx, l.Log, project.Topic(bot.GetId()), trouble)
	if dir == "" {
		return nil
	}
	// No CLI would find this file from the project.
	own, err := userfile.Folder(launch.GetDir()).ReadText("AGENTS.md")
	if err != nil {
		return err
	}
	launch.Project, launch.Instructions = dir, strings.TrimSpace(launch.GetInstructions()+"\n\n"+own)
	return l.setUpGit(bot, launch)
}

// ProjectMoved implements delivery.Launcher. A sandbox holds on to the folder itself, and not to its path.
func (l *Launcher) ProjectMoved(bot *pb.Bot, seatID string) bool {
	if bot.GetAccess().GetProject() == "" {
		return false
	}
	is := l.statWorkDir(bot, seatID)
	entered, _ := l.entered.LoadOrStore(seatID, is) // An earlier deliverd may have launched it.
	was, _ := entered.(fs.FileInfo)
	return (was != nil || is != nil) && !os.SameFile(was, is)
}

// statWorkDir gives nil also for a worktree whose project is missing.
func (l *Launcher) statWorkDir(bot *pb.Bot, seatID string) fs.FileInfo {
	if reach.StatProject(bot.GetAccess().GetProject()) == nil {
		return nil
	}
	return reach.StatProject(reach.WorkDir(l.Root, bot.GetAccess(), bot.GetId(), seatID))
}

// setUpGit lets the bot commit. Its name goes in git's lowest level of settings, so one that the owner has set wins.
func (l *Launcher) setUpGit(bot *pb.Bot, launch *pb.Launch) error {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	settings := fmt.Sprintf("[user]\nname = \"%s\"\nemail = %s\n[safe]\ndirectory = \"%s\"\ndirectory = \"%s\"\n"+
		"[include]\npath = /etc/gitconfig\n",
		quote(text.OneLine(bot.GetProfile().GetName())), bot.GetId()+git.AuthorDomain,
		quote(bot.GetAccess().GetProject()), quote(launch.GetProject()))
	home, name := userfile.Folder(l.Root.Home(bot.GetId())), ".config/bellteam/"+launch.GetSeatId()+".gitconfig"
	launch.Env = append(launch.Env, "GIT_CONFIG_SYSTEM="+home.Path(name))
	if harness.Asks(launch) {
		// The CLIs run `git status` by themselves, which would start the program that this setting names.
		count, _ := strconv.Atoi(harness.Getenv(launch, "GIT_CONFIG_COUNT"))
		launch.Env = append(launch.Env, git.Overrides(count, "core.fsmonitor", "false")...)
	}
	return home.Write(name, []byte(settings))
}
