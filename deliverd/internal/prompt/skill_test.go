package prompt

import (
	"os"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
)

func TestASkillIsDescribedHoweverItsFileWasSaved(t *testing.T) {
	for content, want := range map[string]string{
		"---\nname: tea\ndescription: Brews tea\n---\nBoil.":               "Brews tea",
		"\uFEFF---\r\nDescription: >\r\n  Brews\r\n  tea\r\n--- \r\nBoil.": "Brews tea",
		"\n--- \ndescription: \"Brews tea\"\n---":                          "Brews tea",
		"description: Brews tea":                                           "",
		"---\nname:\u00a0tea\ndescription:\u00a0Brews\u3000tea\n---":       "Brews tea",
		"---\ndescription: Use when: thirsty\n---":                         "Use when: thirsty",
		"---\nhint: [a] [b]\ndescription: Brews tea\n---":                  "Brews tea",
		"---\ndescription: Caf\xe9\n---":                                   "(its description cannot be read: SKILL.md, line 2: the text is not UTF-8)",
	} {
		if got := describeSkill("SKILL.md", []byte(content)); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}

func TestALargeSkillIsListedWithAllOfALongDescription(t *testing.T) {
	project, description := t.TempDir(), strings.Repeat("Brews tea. ", 100)+"Use when thirsty."
	content := "---\ndescription: " + description + "\n---\n" + strings.Repeat("お茶をいれる\n", 200_000)
	expect.NoError(t, os.MkdirAll(project+"/.agents/skills/tea", 0o700),
		os.WriteFile(project+"/.agents/skills/tea/SKILL.md", []byte(content), 0o600))
	expect.Mentions(t, skills(project), ".agents/skills/tea/SKILL.md: "+description+"\n")
}
