package shelf

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"time"

	"go.yaml.in/yaml/v3"

	"bellteam/internal/content/frontmatter"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
)

// Page is a Markdown file, which may begin with front matter.
type Page struct {
	ID       string
	Body     string
	Modified time.Time

	front frontmatter.Fields
	// ignored has the fields whose values make no sense. The file is used all the same.
	ignored frontmatter.Fields
}

func parsePage(id, content string, modified time.Time) *Page {
	page := &Page{ID: id, Modified: modified}
	page.front, page.Body = frontmatter.Split(content)
	return page
}

// Decode reads the front matter into a struct whose keys are in lower case. The file's may be in any.
// A value that does not fit is ignored.
func (p *Page) Decode(front any) { p.ignored = p.front.Decode(front) }

// Ignore notes that a key's value breaks a rule, and is not used.
func (p *Page) Ignore(key string) { p.ignored = append(p.ignored, p.front.Find(key)) }

// KeepIgnored adds the ignored values to a file's other keys, so that saving it does not lose them.
func (p *Page) KeepIgnored(other map[string]any) map[string]any {
	kept := map[string]any{}
	maps.Copy(kept, other)
	for _, field := range p.ignored {
		kept[field.Key+"_as_written"] = field.Text()
	}
	return kept
}

// remark gives the fault CodeKeyIgnored if a value is ignored.
func (p *Page) remark(path string) error {
	if len(p.ignored) == 0 {
		return nil
	}
	first := p.ignored[0]
	return fault.Conflict(CodeKeyIgnored,
		"%s, line %d: %.60q cannot be the value of %s, and is ignored. The rest of the file is used.",
		path, first.Line, first.Text(), first.Key)
}

// Markdown writes a page. Its values are quoted, so that none can be taken for YAML's syntax.
func Markdown(front any, body string) ([]byte, error) {
	// Node.Encode indents by four, and cannot then read back a listed text that begins with a line break.
	var plain bytes.Buffer
	var document yaml.Node
	encoder := yaml.NewEncoder(&plain)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(front), encoder.Close(), yaml.Unmarshal(plain.Bytes(), &document)); err != nil {
		return nil, err
	}
	mapping := document.Content[0]
	for i := 1; i < len(mapping.Content); i += 2 {
		quote(mapping.Content[i])
	}
	head, err := yaml.Marshal(mapping)
	return fmt.Appendf(nil, "%s\n%s%[1]s\n\n%[3]s\n", frontmatter.Fence, head, body), err
}

func quote(node *yaml.Node) {
	switch {
	case node.Kind != yaml.ScalarNode:
		node.Style = yaml.FlowStyle
	case node.ShortTag() == "!!str":
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, inner := range node.Content {
		quote(inner)
	}
}

// Time is a time in front matter.
type Time struct{ time.Time }

// MarshalYAML writes it as the API does.
func (t Time) MarshalYAML() (any, error) { return t.UTC().Format(wire.TimeFormat), nil }

// UnmarshalYAML takes any of YAML's forms of a date or a time, in quotes or not.
func (t *Time) UnmarshalYAML(node *yaml.Node) error {
	var read time.Time
	if unquoted := (yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}); unquoted.Decode(&read) != nil || read.IsZero() {
		return fmt.Errorf("%q is not a time", node.Value)
	}
	t.Time = read
	return nil
}
