package frontmatter

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Find gives the last field that has the key.
func (fields Fields) Find(key string) (found Field) {
	for _, field := range fields {
		if field.Key == key {
			found = field
		}
	}
	return found
}

// Text gives the value as text, whatever its shape. It is empty for the zero Field.
func (f Field) Text() string { return strings.TrimSpace(flatten(f.value)) }

func flatten(node *yaml.Node) string {
	var parts []string
	switch {
	case node == nil || node.ShortTag() == "!!null":
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			parts = append(parts, flatten(pair[0])+": "+flatten(pair[1]))
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, flatten(item))
		}
	default:
		return node.Value
	}
	return strings.Join(parts, ", ")
}

// Decode fills a struct whose yaml keys are in lower case, and gives the fields whose values do not fit it.
// A list fits where text is wanted, text with commas where a list is, and a number may be in quotes.
func (fields Fields) Decode(into any) (misfits Fields) {
	for _, field := range fields {
		fits := func(value *yaml.Node) bool {
			pair := yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(field.Key), value}}
			return pair.Decode(into) == nil
		}
		if !fits(field.value) && !fits(&yaml.Node{Kind: yaml.ScalarNode, Value: field.Text()}) && !fits(listNode(field.Text())) {
			misfits = append(misfits, field)
		}
	}
	return misfits
}

func listNode(text string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",、，", r) }) {
		if item = strings.TrimSpace(item); item != "" {
			list.Content = append(list.Content, textNode(item))
		}
	}
	return list
}
