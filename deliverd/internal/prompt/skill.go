package prompt

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"bellteam/internal/content/text"
	"bellteam/internal/store/userfile"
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

// describeSkill gives the description in the front matter, or why that cannot be read, so that the bot can mend it.
func describeSkill(name string, content []byte) string {
	written, err := userfile.Text(path.Base(name), content)
	if err != nil {
		return unreadable(err)
	}
	// Text that was pasted from a page, or typed in Japanese, has spaces that YAML does not know as such.
	written = strings.NewReplacer("\u00a0", " ", "\u3000", " ").Replace(written)
	rest, hasFront := strings.CutPrefix(strings.TrimSpace(written), "---")
	front, _, _ := strings.Cut(rest, "\n---")
	var facts map[string]any
	if !hasFront {
		return ""
	}
	if err := yaml.Unmarshal([]byte(front), &facts); err != nil {
		return unreadable(err)
	}
	for key, value := range facts {
		if description, isText := value.(string); isText && strings.EqualFold(key, "description") {
			return brief(description)
		}
	}
	return ""
}

func unreadable(err error) string {
	return "(its description cannot be read: " + brief(err.Error()) + ")"
}

func brief(words string) string {
	return text.Cut(text.OneLine(words), maxSkillDescription)
}
