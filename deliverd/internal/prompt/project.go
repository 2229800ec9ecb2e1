package prompt

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/deliverd/internal/reach"
	"bellteam/internal/content/text"
	"bellteam/internal/runner"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// maxGuide is how much of each of a project's files of instructions a bot is given.
const maxGuide = 48 << 10

const (
	inProject  = "Your working directory is the owner's project, %s. Others may work there too."
	inWorktree = "Your working directory is a git worktree of the owner's project, %s, on a branch of your own. Commit there."
	ownFolder  = " Put nothing in it but the work. Your own folder is %s: `docs/`, `documents/`, `.agents/` and the other " +
		"paths of these instructions are there. Give BellTeam's tools absolute paths."
	projectMissing = "The owner's project, %s, is missing just now, so you are in your own folder. Say so if you need it."
)

// projectPart tells a bot of its project, or is empty.
func projectPart(bot *pb.Bot) string {
	project, where := bot.GetAccess().GetProject(), inProject
	switch {
	case project == "":
		return ""
	case reach.StatProject(project) == nil:
		return fmt.Sprintf(projectMissing, project)
	case bot.GetAccess().GetWorktree():
		where = inWorktree
	}
	part := fmt.Sprintf(where+ownFolder, project, bot.GetFolder())
	if loadsGuides(bot.GetProfile()) {
		return part
	}
	var guides []string
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"} {
		// One is often a link to the other.
		if guide := readGuide(project, name); guide != "" && !slices.Contains(guides, guide) {
			guides = append(guides, guide)
			part += "\n\nFollow the project's " + name + ":\n\n" + text.Fence(guide)
		}
	}
	if len(guides) > 0 {
		part += "\n\nRead the files that it names with @, and any CLAUDE.md or AGENTS.md of a subfolder in which you work."
	}
	return part
}

// loadsGuides reports whether the CLI reads a project's instructions by itself. One that has to ask is kept from
// the project's settings, and so from these too.
func loadsGuides(profile *pb.BotProfile) bool {
	return profile.GetPermissions() == pb.Permissions_PERMISSIONS_AUTO && slices.Contains([]string{"claude", "codex"}, profile.GetHarness())
}

// readGuide gives "" for a file that is missing, or is a link that leads out of the project.
func readGuide(project, name string) string {
	file, err := runner.Open(&pb.Reach{Confined: true, Read: []string{project}}, filepath.Join(project, name))
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxGuide+1))
	var rest string
	if len(content) > maxGuide {
		content = []byte(strings.ToValidUTF8(string(content[:maxGuide]), ""))
		rest = "\n(It goes on. Read the rest in the file.)"
	}
	guide, err := userfile.Text(name, content)
	if err != nil {
		return "(It cannot be shown here: " + err.Error() + ". Read the file.)"
	}
	return strings.TrimSpace(guide) + rest
}
