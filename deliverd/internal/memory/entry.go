package memory

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/shelf"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/userfile"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	maxContent        = 20000
	defaultKind       = "fact"
	defaultImportance = 5
	maxImportance     = 10
)

// entry is the file of one memory. The file's name is its id.
type entry struct {
	id, content string

	Kind       string     `yaml:"kind"`
	Importance int32      `yaml:"importance"`
	ObservedAt shelf.Time `yaml:"observed_at"`
	Pinned     bool       `yaml:"pinned,omitempty"`
	Supersedes string     `yaml:"supersedes,omitempty"`
	Sources    []string   `yaml:"sources,omitempty"`
	Candidate  string     `yaml:"candidate,omitempty"`
	// ReplacedBy retires a memory that was revised or consolidated.
	ReplacedBy string `yaml:"replaced_by,omitempty"`
	// Other keeps the keys that someone has added by hand.
	Other map[string]any `yaml:",inline"`
}

func parseEntry(page *shelf.Page) *entry {
	e := &entry{id: page.ID, content: page.Body, Importance: defaultImportance, ObservedAt: shelf.Time{Time: page.Modified}}
	page.Decode(e)
	e.Kind = cmp.Or(strings.ToLower(strings.TrimSpace(e.Kind)), defaultKind)
	if wire.Parse[pb.MemoryKind](e.Kind) == pb.MemoryKind_MEMORY_KIND_UNSPECIFIED {
		page.Ignore("kind")
		e.Kind = defaultKind
	}
	if e.Importance < 1 || e.Importance > maxImportance {
		page.Ignore("importance")
		e.Importance = defaultImportance
	}
	e.Other = page.KeepIgnored(e.Other)
	return e
}

func (e *entry) Markdown() ([]byte, error) { return shelf.Markdown(e, e.content) }

func (e *entry) Listing() shelf.Listing {
	weight := int(e.Importance)
	if e.Pinned {
		weight += maxImportance
	}
	return shelf.Listing{
		Body:    e.content,
		Label:   e.Kind,
		Weight:  weight,
		At:      e.ObservedAt.Time,
		Retired: e.ReplacedBy != "" || e.content == "",
	}
}

// newEntry checks a draft, which is the nth that the request makes.
func newEntry(ctx context.Context, draft *pb.MemoryDraft, nth int) (*entry, error) {
	e := &entry{
		id: "memory-" + rpc.DeriveID("memory", rpc.RequestID(ctx), strconv.Itoa(nth)), content: tidy(draft.GetContent()),
		Kind: cmp.Or(wire.Name(draft.GetKind()), defaultKind), Importance: defaultImportance, ObservedAt: shelf.Time{Time: time.Now()},
	}
	if draft != nil && draft.Importance != nil {
		e.Importance = draft.GetImportance()
	}
	if e.Importance < 1 || e.Importance > maxImportance {
		return nil, fault.Invalid("MEMORY_IMPORTANCE_INVALID", "importance must be a whole number from 1 to 10.")
	}
	return e, text.Check(text.Rule{Key: "content", Code: "MEMORY_CONTENT_INVALID", Value: e.content, Min: 1, Max: maxContent})
}

// tidy gives a text as it will be read back from its file.
func tidy(content string) string { return strings.TrimSpace(userfile.UnixLines(content)) }

func (e *entry) receipt(scope pb.MemoryScope) *pb.SavedMemory {
	return &pb.SavedMemory{
		Id:         e.id,
		Kind:       wire.Parse[pb.MemoryKind](e.Kind),
		Content:    e.content,
		Scope:      scope,
		ObservedAt: timestamppb.New(e.ObservedAt.Time),
	}
}

func showEntries(entries []*entry) (memories []*pb.Memory) {
	for _, e := range entries {
		memories = append(memories, &pb.Memory{
			Id: e.id, Kind: wire.Parse[pb.MemoryKind](e.Kind), Content: e.content,
			Importance: e.Importance, ObservedAt: timestamppb.New(e.ObservedAt.Time),
			Metadata: &pb.MemoryMetadata{
				Pinned:          e.Pinned,
				SupersedesId:    e.Supersedes,
				SourceMemoryIds: e.Sources,
				CandidateId:     e.Candidate,
			},
		})
	}
	return memories
}
