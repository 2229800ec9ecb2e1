package prompt

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"bellteam/internal/content/frontmatter"
	"bellteam/internal/content/text"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// SkillFolder holds a folder for each skill, within the bot's own.
	SkillFolder = ".agents/skills"
	// MaxSkills is how many a bot is told of.
	MaxSkills = 100
	// skillHead is how much of a skill's file is read for its front matter.
	skillHead = 64 << 10
	// maxSkillDescription is twice what the Agent Skills format allows, since its end often says when to use the skill.
	maxSkillDescription = 2048
)

// skills lists those in a bot's folder, or is empty. Only some CLIs look there by themselves, and the
// place where Claude Code looks would let a skill allow commands with no card.
func skills(project string) string {
	found, more := Skills(project)
	var lines []string
	for _, skill := range found {
		lines = append(lines, strings.TrimSuffix(skill.GetPath()+": "+skill.GetDescription(), ": "))
	}
	if len(lines) == 0 {
		return ""
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more in %s)", more, SkillFolder))
	}
	return "Read a skill's file before a task that it fits.\n\n" + Fence(strings.Join(lines, "\n"))
}

// Skills gives the first MaxSkills of those in a bot's folder, and says how many more there are.
func Skills(botFolder string) (listed []*pb.Skill, more int) {
	folder, err := os.OpenRoot(botFolder)
	if err != nil {
		return nil, 0
	}
	defer folder.Close()
	found, _ := fs.Glob(folder.FS(), SkillFolder+"/*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]") // The pattern is sound.
	for _, name := range found[:min(len(found), MaxSkills)] {
		if info, err := folder.Stat(name); err == nil && info.Mode().IsRegular() {
			shown := strings.ToValidUTF8(name, "?")
			listed = append(listed, &pb.Skill{
				Name:        path.Base(path.Dir(shown)),
				Description: describeSkill(name, readHead(folder, name)),
				Path:        shown,
			})
		}
	}
	return listed, max(len(found)-MaxSkills, 0)
}

// readHead gives a file's first lines. One that cannot be read is listed by its path alone.
func readHead(folder *os.Root, name string) []byte {
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, skillHead))
	if len(head) == skillHead {
		head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	}
	return head
}

// describeSkill gives the description in the front matter, or why that cannot be read, so that the bot can mend it.
func describeSkill(name string, content []byte) string {
	written, err := userfile.Text(path.Base(name), content)
	if err != nil {
		return "(its description cannot be read: " + err.Error() + ")"
	}
	front, _ := frontmatter.Split(written)
	return text.Cut(text.OneLine(front.Find("description").Text()), maxSkillDescription)
}
