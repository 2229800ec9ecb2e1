package harness

import (
	"path/filepath"

	pb "bellteam/proto/bellteam/v1"
)

// NewAction begins the description of a tool call with the folders of its launch.
func NewAction(launch *pb.Launch, callID string) *pb.Action {
	return &pb.Action{CallId: callID, Dir: launch.GetDir(), OwnDirs: []string{withoutLinks(launch.GetDir())}}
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
