package rule

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

const maxPath = 4096

// within does not clean the path, because link/.. is not where the link is.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// resolve gives where an absolute path leads, or "" if that is not certain. Its last parts need not exist.
func resolve(path string) string {
	// What is under these is not the same for deliverd as for a bot.
	if !filepath.IsAbs(path) || len(path) > maxPath || runner.AnyHolds([]string{"/proc", "/dev"}, filepath.Clean(path)) {
		return ""
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = strings.TrimRight(path, "/")
	parent, name := filepath.Split(path)
	if _, err := os.Lstat(path); err == nil || name == ".." {
		return "" // It is a link to nothing, or climbs out of a folder that is not there.
	}
	if parent = resolve(parent); parent == "" {
		return ""
	}
	return filepath.Join(parent, name)
}

// ownDirs gives the bot's folders and its project. Their paths have no links in them.
func ownDirs(action *pb.Action) []string {
	dirs := append([]string{action.GetProjectDir()}, action.GetOwnDirs()...)
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

func isOwn(action *pb.Action, path string) bool {
	target := resolve(path)
	return target != "" && runner.AnyHolds(ownDirs(action), target)
}
