package memory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/shelf"
	"bellteam/internal/content/merge"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/fts"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// maxLabels bounds what every search result repeats in full.
const maxLabels = 2000

func (s *Service) RecordKnowledge(ctx context.Context, request *pb.RecordKnowledgeRequest) (*pb.RecordKnowledgeResponse, error) {
	in, err := s.shelvesOf(ctx, request.GetBotId(), request.GetScope())
	if err != nil {
		return nil, err
	}
	n := &note{
		ID: "knowledge-" + rpc.DeriveID("knowledge", rpc.RequestID(ctx)), CreatedAt: shelf.Time{Time: time.Now()},
		Source: text.OneLine(request.GetSource()), Confidence: cmp.Or(text.OneLine(request.GetConfidence()), defaultConfidence),
	}
	for _, tag := range request.GetTags() {
		if tag = text.OneLine(tag); tag != "" {
			n.Tags = append(n.Tags, tag)
		}
	}
	const code = "KNOWLEDGE_CONTENT_INVALID"
	err = cmp.Or(n.write(request.GetTitle(), request.GetContent()), text.Check(
		text.Rule{Key: "source", Code: code, Value: n.Source, Max: maxLabels},
		text.Rule{Key: "confidence", Code: code, Value: n.Confidence, Max: maxLabels},
		text.Rule{Key: "tags", Code: code, Value: strings.Join(n.Tags, " "), Max: maxLabels},
	))
	if err != nil {
		return nil, err
	}
	saved := &pb.SavedKnowledge{
		Id:        n.ID,
		Title:     n.Title,
		Path:      in.notes.Path(n.ID),
		Scope:     in.scope,
		CreatedAt: timestamppb.New(n.CreatedAt.Time),
	}
	return &pb.RecordKnowledgeResponse{Knowledge: saved}, s.announce(ctx, in,
		in.notes.Use(ctx, func() error { return in.notes.Put(ctx, n.ID, n) }))
}

func (s *Service) SearchKnowledge(ctx context.Context, request *pb.SearchKnowledgeRequest) (*pb.SearchKnowledgeResponse, error) {
	in, err := s.shelvesOf(ctx, request.GetBotId(), request.GetScope())
	if err != nil {
		return nil, err
	}
	query, err := fts.Parse(request.GetQuery())
	if err != nil {
		return nil, err
	}
	response := &pb.SearchKnowledgeResponse{Scope: in.scope}
	return response, in.notes.Use(ctx, func() error {
		found, err := in.notes.Search(ctx, query)
		response.Items = in.showNotes(query, found...)
		return err
	})
}

func (s *Service) ListKnowledge(ctx context.Context, request *pb.ListKnowledgeRequest) (*pb.ListKnowledgeResponse, error) {
	in, err := s.shelvesOf(ctx, request.GetBotId(), request.GetScope())
	if err != nil {
		return nil, err
	}
	response := new(pb.ListKnowledgeResponse)
	return response, in.notes.Use(ctx, func() error {
		found, hasMore, err := in.notes.List(ctx, int(request.GetOffset()))
		response.Items, response.HasMore = in.showNotes(fts.Query{}, found...), hasMore
		return err
	})
}

func (s *Service) GetKnowledge(ctx context.Context, request *pb.GetKnowledgeRequest) (*pb.GetKnowledgeResponse, error) {
	response := new(pb.GetKnowledgeResponse)
	return response, s.withNote(ctx, request, func(in *shelves, n *note) error {
		response.Knowledge, response.Content = in.showNotes(fts.Query{}, n)[0], n.body
		return nil
	})
}

func (s *Service) CorrectKnowledge(ctx context.Context, request *pb.CorrectKnowledgeRequest) (*pb.CorrectKnowledgeResponse, error) {
	return &pb.CorrectKnowledgeResponse{}, s.withNote(ctx, request, func(in *shelves, n *note) error {
		current := &pb.CorrectKnowledgeRequest{Title: n.Title, Content: n.body}
		if err := merge.Rebase(request, current, request.GetEditBase(), nil); err != nil {
			return err
		}
		if err := n.write(request.GetTitle(), request.GetContent()); err != nil {
			return err
		}
		return s.announce(ctx, in, in.notes.Put(ctx, n.ID, n))
	})
}

func (s *Service) DeleteKnowledge(ctx context.Context, request *pb.DeleteKnowledgeRequest) (*pb.DeleteKnowledgeResponse, error) {
	return &pb.DeleteKnowledgeResponse{}, s.withNote(ctx, request, func(in *shelves, n *note) error {
		return s.announce(ctx, in, in.notes.Remove(ctx, n.ID))
	})
}

// noteRequest names one note.
type noteRequest interface {
	GetBotId() string
	GetScope() pb.MemoryScope
	GetId() string
}

func (s *Service) withNote(ctx context.Context, request noteRequest, work func(*shelves, *note) error) error {
	in, err := s.shelvesOf(ctx, request.GetBotId(), request.GetScope())
	if err != nil {
		return err
	}
	return in.notes.Use(ctx, func() error {
		n, err := in.notes.Get(request.GetId())
		if errors.Is(err, fs.ErrNotExist) {
			return fault.NotFound("KNOWLEDGE_NOT_FOUND",
				"There is no %s note %.100q. It may have been deleted.", wire.Name(in.scope), request.GetId())
		} else if err != nil {
			return err
		}
		return work(in, n)
	})
}
