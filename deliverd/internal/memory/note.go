package memory

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/shelf"
	"bellteam/internal/content/text"
	"bellteam/internal/store/fts"
	pb "bellteam/proto/bellteam/v1"
)

const (
	maxTitle          = 500
	maxNote           = 1_000_000
	excerptWidth      = 240
	defaultConfidence = "medium"
)

// note is the file of one piece of knowledge. The file's name is the id, whatever the file says.
type note struct {
	body string

	ID         string     `yaml:"id"`
	Title      string     `yaml:"title"`
	Source     string     `yaml:"source"`
	CreatedAt  shelf.Time `yaml:"created_at"`
	Confidence string     `yaml:"confidence"`
	Tags       []string   `yaml:"tags"`
	// Other keeps the keys that someone has added by hand.
	Other map[string]any `yaml:",inline"`
}

func parseNote(page *shelf.Page) *note {
	n := &note{body: page.Body, CreatedAt: shelf.Time{Time: page.Modified}, Confidence: defaultConfidence}
	page.Decode(n)
	n.Other = page.KeepIgnored(n.Other)
	// A heading that differs from the title stays in the body, where an edit of it is found.
	first, rest, _ := strings.Cut(page.Body, "\n")
	if heading, ok := strings.CutPrefix(text.OneLine(first), "# "); ok && (n.Title == "" || text.OneLine(n.Title) == heading) {
		n.Title, n.body = heading, strings.TrimSpace(rest)
	}
	n.ID, n.Title = page.ID, cmp.Or(n.Title, page.ID)
	return n
}

func (n *note) Markdown() ([]byte, error) { return shelf.Markdown(n, "# "+n.Title+"\n\n"+n.body) }

func (n *note) Listing() shelf.Listing {
	return shelf.Listing{Title: n.Title + "\n" + strings.Join(n.Tags, "\n"), Body: n.body, Label: n.Source, At: n.CreatedAt.Time}
}

// write sets the title and the text, and checks them.
func (n *note) write(title, content string) error {
	n.Title, n.body = text.OneLine(title), tidy(content)
	return text.Check(
		text.Rule{Key: "title", Code: "KNOWLEDGE_TITLE_INVALID", Value: n.Title, Min: 1, Max: maxTitle},
		text.Rule{Key: "content", Code: "KNOWLEDGE_CONTENT_INVALID", Value: n.body, Min: 1, Max: maxNote},
	)
}

func (in *shelves) showNotes(query fts.Query, notes ...*note) (shown []*pb.Knowledge) {
	for _, n := range notes {
		shown = append(shown, &pb.Knowledge{
			Id: n.ID, Title: n.Title, Excerpt: query.Excerpt(n.body, excerptWidth), Path: in.notes.Path(n.ID),
			Source: n.Source, Tags: n.Tags, Confidence: n.Confidence, CreatedAt: timestamppb.New(n.CreatedAt.Time),
		})
	}
	return shown
}
