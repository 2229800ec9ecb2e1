package harness

import (
	"path/filepath"
	"strings"

	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// NewAction begins the description of a tool call with the folders of its launch.
// The project's path is taken as it stands, so a link that is put in its place makes nothing the bot's own.
func NewAction(launch *pb.Launch, callID string) *pb.Action {
	return &pb.Action{
		CallId:     callID,
		Dir:        runner.WorkDir(launch),
		OwnDirs:    []string{withoutLinks(launch.GetDir())},
		ProjectDir: launch.GetProject(),
	}
}

// NameOnCard shortens the path of a file in the project. It does not clean it, because link/.. is not where the link is.
func NameOnCard(launch *pb.Launch, path string) string {
	if launch.GetProject() == "" {
		return path
	}
	return strings.TrimPrefix(path, launch.GetProject()+"/")
}

// Denied is what a model is told when the owner does not allow something.
func Denied(reason string) string {
	if reason == "" {
		return "The owner did not allow this."
	}
	return "The owner did not allow this. The owner's reason: " + reason
}

// withoutLinks gives "" for a folder that has gone.
func withoutLinks(dir string) string {
	target, _ := filepath.EvalSymlinks(dir)
	return target
}
