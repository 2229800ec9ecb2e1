package memory

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"bellteam/internal/content/merge"
	"bellteam/internal/fault"
	"bellteam/internal/store/fts"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	growthImportance = 7
	// maxPerRequest is how many memories one request may name or make.
	maxPerRequest = 100
)

// Remember saves a memory, unless it is there already.
func (s *Service) Remember(ctx context.Context, request *pb.RememberRequest) (*pb.RememberResponse, error) {
	fresh, err := newEntry(ctx, request.GetDraft(), 0)
	if err != nil {
		return nil, err
	}
	saved, err := s.remember(ctx, request.GetBotId(), request.GetDraft().GetScope(), fresh)
	return &pb.RememberResponse{Memory: saved}, err
}

func (s *Service) remember(ctx context.Context, botID string, scope pb.MemoryScope, fresh *entry) (saved *pb.SavedMemory, err error) {
	err = s.changeMemories(ctx, botID, scope, func(in *shelves) error {
		kept, err := in.merge(ctx, fresh)
		if err != nil {
			return err
		}
		saved = kept.receipt(in.scope)
		saved.Duplicate = new(kept.id != fresh.id)
		return in.put(ctx, kept)
	})
	return saved, err
}

func (s *Service) RecallMemory(ctx context.Context, request *pb.RecallMemoryRequest) (*pb.RecallMemoryResponse, error) {
	in, err := s.shelvesOf(ctx, request.GetBotId(), request.GetScope())
	if err != nil {
		return nil, err
	}
	query, err := fts.Parse(request.GetQuery())
	if err != nil {
		return nil, err
	}
	response := &pb.RecallMemoryResponse{Scope: in.scope}
	return response, in.memories.Use(ctx, func() error {
		found, err := in.memories.Search(ctx, query)
		response.Items = showEntries(found)
		return err
	})
}

func (s *Service) ListMemories(ctx context.Context, request *pb.ListMemoriesRequest) (*pb.ListMemoriesResponse, error) {
	in, err := s.shelvesOf(ctx, request.GetBotId(), request.GetScope())
	if err != nil {
		return nil, err
	}
	response := new(pb.ListMemoriesResponse)
	return response, in.memories.Use(ctx, func() error {
		found, hasMore, err := in.memories.List(ctx, int(request.GetOffset()))
		response.Items, response.HasMore = showEntries(found), hasMore
		return err
	})
}

// ReviseMemory writes the new memory before it retires the old, so that a crash loses neither.
func (s *Service) ReviseMemory(ctx context.Context, request *pb.ReviseMemoryRequest) (*pb.ReviseMemoryResponse, error) {
	draft := request.GetDraft()
	fresh, err := newEntry(ctx, draft, 0)
	if err != nil {
		return nil, err
	}
	response := new(pb.ReviseMemoryResponse)
	return response, s.changeMemories(ctx, request.GetBotId(), draft.GetScope(), func(in *shelves) error {
		old, err := in.active(request.GetId(), fresh.id)
		if err != nil {
			return err
		}
		// Its file may have been edited since the base, which keeps its id.
		current := &pb.MemoryDraft{Content: old.content, Kind: new(wire.Parse[pb.MemoryKind](old.Kind)), Importance: &old.Importance}
		if err := merge.Rebase(draft, current, request.GetEditBase(), nil); err != nil {
			return err
		}
		if fresh, err = newEntry(ctx, draft, 0); err != nil {
			return err
		}
		if draft.Kind == nil {
			fresh.Kind = old.Kind
		}
		if draft.Importance == nil {
			fresh.Importance = old.Importance
		}
		fresh.Pinned, fresh.Other, fresh.Supersedes, old.ReplacedBy = old.Pinned, old.Other, old.id, fresh.id
		response.Memory = fresh.receipt(in.scope)
		response.Memory.SupersedesId = old.id
		return in.put(ctx, fresh, old)
	})
}

func (s *Service) PinMemory(ctx context.Context, request *pb.PinMemoryRequest) (*pb.PinMemoryResponse, error) {
	response := new(pb.PinMemoryResponse)
	return response, s.changeMemories(ctx, request.GetBotId(), request.GetScope(), func(in *shelves) error {
		e, err := in.active(request.GetId(), "")
		if err != nil {
			return err
		}
		e.Pinned = request.Pinned == nil || request.GetPinned()
		response.Memory = &pb.MemoryPin{Id: e.id, Pinned: e.Pinned, Scope: in.scope}
		return in.put(ctx, e)
	})
}

// ConsolidateGrowth changes nothing unless every source is there.
func (s *Service) ConsolidateGrowth(
	ctx context.Context, request *pb.ConsolidateGrowthRequest,
) (*pb.ConsolidateGrowthResponse, error) {
	ids := request.GetMemoryIds()
	if len(ids) == 0 || len(ids) > maxPerRequest {
		return nil, fault.Invalid("MEMORY_IDS_INVALID", "memoryIds must name from 1 to %d memories.", maxPerRequest)
	}
	fresh, err := newEntry(ctx, &pb.MemoryDraft{
		Content:    request.GetContent(),
		Kind:       pb.MemoryKind_MEMORY_KIND_GROWTH.Enum(),
		Importance: request.Importance,
	}, 0)
	if err != nil {
		return nil, err
	}
	if request.Importance == nil {
		fresh.Importance = growthImportance
	}
	response := new(pb.ConsolidateGrowthResponse)
	return response, s.changeMemories(ctx, request.GetBotId(), request.GetScope(), func(in *shelves) error {
		growth, err := in.merge(ctx, fresh)
		if err != nil {
			return err
		}
		changed := []*entry{growth}
		for _, id := range ids {
			source, err := in.active(id, growth.id)
			if err != nil {
				return err
			}
			if id != growth.id && !slices.Contains(growth.Sources, id) {
				growth.Sources = append(growth.Sources, id)
			}
			if id != growth.id && !source.Pinned {
				source.ReplacedBy, changed = growth.id, append(changed, source)
			}
		}
		response.Memory = growth.receipt(in.scope)
		response.Memory.Duplicate, response.Memory.SourceMemoryIds = new(growth.id != fresh.id), growth.Sources
		return in.put(ctx, changed...)
	})
}

// DeleteMemory also removes the earlier revisions, which hold much the same words.
func (s *Service) DeleteMemory(ctx context.Context, request *pb.DeleteMemoryRequest) (*pb.DeleteMemoryResponse, error) {
	return &pb.DeleteMemoryResponse{}, s.changeMemories(ctx, request.GetBotId(), request.GetScope(), func(in *shelves) error {
		e, err := in.active(request.GetId(), "")
		for err == nil {
			err = in.memories.Remove(ctx, e.id)
			earlier, missing := in.memories.Get(e.Supersedes)
			if missing != nil || earlier.ReplacedBy != e.id {
				break
			}
			e = earlier
		}
		return err
	})
}

func (s *Service) changeMemories(ctx context.Context, botID string, scope pb.MemoryScope, change func(*shelves) error) error {
	in, err := s.shelvesOf(ctx, botID, scope)
	if err != nil {
		return err
	}
	return s.announce(ctx, in, in.memories.Use(ctx, func() error { return change(in) }))
}

// active reads a memory that is not retired. One that successor has replaced counts too, so that a
// request which was cut off can be repeated.
func (in *shelves) active(id, successor string) (*entry, error) {
	e, err := in.memories.Get(id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.NotFound("MEMORY_NOT_FOUND",
			"There is no %s memory %.100q. Search again, or try the other scope.", wire.Name(in.scope), id)
	case err == nil && e.ReplacedBy != "" && e.ReplacedBy != successor:
		return nil, fault.NotFound("MEMORY_NOT_FOUND", "That memory has been replaced by %s.", e.ReplacedBy)
	}
	return e, err
}

// merge gives the memory to save for a new one: itself, or the active one that says the same.
func (in *shelves) merge(ctx context.Context, fresh *entry) (*entry, error) {
	twin, found, err := in.memories.Twin(ctx, fresh)
	if !found {
		return fresh, err
	}
	twin.Importance = max(twin.Importance, fresh.Importance)
	return twin, nil
}

func (in *shelves) put(ctx context.Context, entries ...*entry) error {
	for _, e := range entries {
		if err := in.memories.Put(ctx, e.id, e); err != nil {
			return err
		}
	}
	return nil
}
