package prompt

import "testing"

func TestASkillIsDescribedHoweverItsFileWasSaved(t *testing.T) {
	for content, want := range map[string]string{
		"---\nname: tea\ndescription: Brews tea\n---\nBoil.":               "Brews tea",
		"\uFEFF---\r\nDescription: >\r\n  Brews\r\n  tea\r\n--- \r\nBoil.": "Brews tea",
		"\n--- \ndescription: \"Brews tea\"\n---":                          "Brews tea",
		"description: Brews tea":                                           "",
		"---\nname:\u00a0tea\ndescription:\u00a0Brews\u3000tea\n---":       "Brews tea",
		"---\ndescription: Use when: thirsty\n---":                         "(its description cannot be read: yaml: line 2: mapping values are not allowed in this context)",
	} {
		if got := describeSkill("SKILL.md", []byte(content)); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}
