package codex

import (
	"path/filepath"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// enterProject changes a thread's parameters for a launch in a project.
func enterProject(launch *pb.Launch, params, config object) {
	params["developerInstructions"] = launch.GetInstructions()
	if !harness.Asks(launch) {
		config["project_doc_fallback_filenames"] = []string{"CLAUDE.md"}
		return
	}
	// A .codex anywhere up to the repository's top could allow commands and start servers. Distrust hides
	// AGENTS.md too, so the instructions hold that.
	distrusted := object{}
	for dir := launch.GetProject(); distrusted[dir] == nil; dir = filepath.Dir(dir) {
		distrusted[dir] = object{"trust_level": "untrusted"}
	}
	config["projects"] = distrusted
}
