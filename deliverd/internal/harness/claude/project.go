package claude

import (
	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// projectArguments are for a launch in a project, from which the bot still uses its own folder.
func projectArguments(launch *pb.Launch) []string {
	if launch.GetProject() == "" {
		return nil
	}
	args := []string{"--add-dir=" + launch.GetDir()}
	if harness.Asks(launch) {
		// Besides hooks, a project's settings can name helper programs, variables and plugins, and its skills
		// can allow commands. This hides its CLAUDE.md too, so the instructions hold that.
		args = append(args, "--setting-sources=user")
	}
	return args
}
