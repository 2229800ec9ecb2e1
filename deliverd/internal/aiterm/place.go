package aiterm

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bellteam/internal/runner"
	"bellteam/internal/store/homes"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// placeVariables say where Aiterm and Throughline keep a seat. Every process that deals with the seat
// needs the values that its launch had.
var placeVariables = []string{
	"HOME", "CODEX_HOME", "GROK_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR", "AITERM_STATE_BASE", "XDG_RUNTIME_DIR",
}

const (
	// tmuxSocket is where Aiterm has its tmux server listen, within TMPDIR.
	tmuxSocket = "/claude-tmux-sockets/claude.sock"
	// maxSocketPath holds on Linux and macOS.
	maxSocketPath = 103
)

// settleIn gives a launch's variables with a TMPDIR, and so a tmux server, that no other seat has. A CLI is
// a child of that server, and reaches what the server does.
func settleIn(launch *pb.Launch) (runner.Variables, error) {
	env := runner.Variables(launch.GetEnv())
	name := homes.Temp
	if launch.GetDir() == layout.Root(env.Get("BELLTEAM_ROOT")).ExtraSeat(launch.GetSeatId()) {
		name = filepath.Join(name, "aiterm-"+launch.GetSeatId())
	}
	if err := homes.In(env.Get("HOME"), func(home homes.Home) error { return home.MakeDir(name) }); err != nil {
		return nil, err
	}
	dir := filepath.Join(env.Get("HOME"), name)
	short, err := shortPathTo(dir)
	return env.With("TMPDIR="+short, "AITERM_STATE_BASE="+dir), err
}

// shortPathTo gives a folder's path or, where a socket's path would not fit after it, a link to the folder.
func shortPathTo(dir string) (string, error) {
	if len(dir+tmuxSocket) <= maxSocketPath {
		return dir, nil
	}
	link := fmt.Sprintf("/tmp/bellteam-%.8x", sha256.Sum256([]byte(dir)))
	_ = os.Symlink(dir, link) // An earlier launch may have made it.
	info, err := os.Lstat(link)
	if err != nil {
		return "", err
	}
	if target, _ := os.Readlink(link); target != dir || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s is in the way of the link to the bot's temporary folder", link)
	}
	return link, nil
}

// terminalMark is a variable that the seat's tmux server has, and so all that runs in it.
func (s *seat) terminalMark() string {
	return "BELLTEAM_TERMINAL=" + s.bot.Env.Get("AITERM_STATE_BASE")
}

// inHome runs work on the bot's HOME.
func (s *seat) inHome(work func(homes.Home) error) error {
	return homes.In(s.bot.Env.Get("HOME"), work)
}

// give puts a file where the bot can read it for as long as the seat lasts, and gives its path.
func (s *seat) give(name, content string, mode os.FileMode) (path string, err error) {
	return s.given(name), s.inHome(func(home homes.Home) error {
		return home.Place(filepath.Join(s.Files, name), []byte(content), mode)
	})
}

func (s *seat) given(name string) string { return filepath.Join(s.bot.Env.Get("HOME"), s.Files, name) }

// removeFiles removes all that an ended launch has left.
func (s *seat) removeFiles() {
	_ = os.RemoveAll(s.dir)
	if s.Files == "" {
		return
	}
	_ = s.inHome(func(home homes.Home) error { // The HOME may be in the trash.
		home.Discard(s.Files)
		return nil
	})
}

// at gives the shared environment, moved to a place.
func (d *Driver) at(place []string) runner.Variables {
	return slices.DeleteFunc(slices.Clone(d.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(placeVariables, name)
	}).With(place...)
}

func placeOf(env runner.Variables) (place []string) {
	for _, name := range placeVariables {
		if value := env.Get(name); value != "" {
			place = append(place, name+"="+value)
		}
	}
	return place
}
