package frontmatter_test

import (
	"fmt"
	"strings"
	"testing"

	"bellteam/internal/content/frontmatter"
)

func TestEachKeyIsReadAsItsWriterMeantIt(t *testing.T) {
	for written, want := range map[string]string{
		"title: Tea\ntags: [a, b]\nrank: 3":              `"Tea" ["a" "b"] 3`,
		"TITLE : Use when: thirsty\nTags:\n- a\nrank: 3": `"Use when: thirsty" ["a"] 3`,
		"title:\n  Use when: thirsty":                    `"Use when: thirsty" [] 0`,
		"title: Brews\n  when: asked\nrank: 3":           `"Brews when: asked" [] 3`,
		"title: See\nhttps://example.com\nrank: 3":       `"See https://example.com" [] 3`,
		"title: [WIP] Tea\nhint: [a] [b]\nrank: '3'":     `"[WIP] Tea" [] 3`,
		"title: \"Tea\" time\n# a comment\ntags: garden": `"\"Tea\" time" ["garden"] 0`,
		"title: *Tea*\ntags:\n\t- a\n\t- b":              `"*Tea*" ["a" "b"] 0`,
		"title: >-\n  Green\n  tea\nodd: @home":          `"Green tea" [] 0`,
		"title: Fixes #12\nrank: 3 # of 10":              `"Fixes #12" [] 3`,
		"title: Tea\x00\nrank: 3":                        `"Tea" [] 3`,
		"title:Tea\ntags:\u00a0a, b":                     `"Tea" ["a" "b"] 0`,
		"title：お茶\ntags:\u3000庭、道具":                      `"お茶" ["庭" "道具"] 0`,
		"  title: a: b\n  rank: 3":                       `"a: b" [] 3`,
		"title: Old\ntitle: [New, newer]\ntags:":         `"New, newer" [] 0`,
		"title: Tea\nrank: high\ntags: 2026":             `"Tea" ["2026"] 0 but rank on line 3`,
		"":                                               `"" [] 0`,
	} {
		var front struct {
			Title string
			Tags  []string
			Rank  int
		}
		fields, body := frontmatter.Split("---\n" + written + "\n---\nBoil.\n")
		misfits := fields.Decode(&front)
		parts := []string{fmt.Sprintf("%q %q %d", front.Title, front.Tags, front.Rank)}
		for _, field := range misfits {
			parts = append(parts, fmt.Sprintf("%s on line %d", field.Key, field.Line))
		}
		if got := strings.Join(parts, " but "); got != want || body != "Boil." {
			t.Errorf("%q gave %s and the body %q, want %s", written, got, body, want)
		}
	}
}

func TestATextThatOnlyBeginsWithARuleIsAllBody(t *testing.T) {
	for _, content := range []string{"---\nBoil the water.", "---\nBoil the water.\n---\nPour.", "---\n- boil\n- pour\n---"} {
		if fields, body := frontmatter.Split(content); fields != nil || body != content {
			t.Errorf("%q gave %v and the body %q", content, fields, body)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("---\na: &x [*x]\nb: c: d\n<<: *x\n---\nBoil.")
	f.Fuzz(func(t *testing.T, content string) {
		fields, body := frontmatter.Split(content)
		fields.Decode(&map[string]any{})
		if !strings.HasSuffix(strings.TrimSpace(content), body) {
			t.Errorf("the body %q is not the end of the text", body)
		}
	})
}
