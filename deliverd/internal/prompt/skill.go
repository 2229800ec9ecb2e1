package prompt

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"bellteam/internal/text"
	"bellteam/internal/userfile"
)

const (
	maxSkills           = 100
	maxSkillFile        = 1 << 20
	maxSkillDescription = 300
)

// skills lists those in a bot's folder, or is empty. Only some CLIs look there by themselves, and the
// place where Claude Code looks would let a skill allow commands with no card.
func skills(project string) string {
	folder, err := os.OpenRoot(project)
	if err != nil {
		return ""
	}
	defer folder.Close()
	found, _ := fs.Glob(folder.FS(), ".agents/skills/*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]") // The pattern is sound.
	var lines []string
	for _, name := range found[:min(len(found), maxSkills)] {
		if info, err := folder.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= maxSkillFile {
			content, _ := folder.ReadFile(name) // It is then listed by its path alone.
			lines = append(lines, strings.TrimSuffix(strings.ToValidUTF8(name, "?")+": "+describeSkill(name, content), ": "))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "Read a skill's file before a task that it fits.\n\n" + Fence(strings.Join(lines, "\n"))
}

// describeSkill gives the description in the front matter, or "".
func describeSkill(name string, content []byte) string {
	written, _ := userfile.Text(path.Base(name), content)
	rest, hasFront := strings.CutPrefix(strings.TrimSpace(written), "---")
	front, _, _ := strings.Cut(rest, "\n---")
	var facts map[string]any
	if !hasFront || yaml.Unmarshal([]byte(front), &facts) != nil {
		return ""
	}
	for key, value := range facts {
		if description, isText := value.(string); isText && strings.EqualFold(key, "description") {
			return text.Cut(text.OneLine(description), maxSkillDescription)
		}
	}
	return ""
}
