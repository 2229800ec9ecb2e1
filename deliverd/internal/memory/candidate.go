package memory

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	defaultCandidates = 20
	maxCandidates     = 100
)

// ListMemoryCandidates reads on in the bot's timeline only as far as it takes to fill the page.
func (s *Service) ListMemoryCandidates(
	ctx context.Context, request *pb.ListMemoryCandidatesRequest,
) (*pb.ListMemoryCandidatesResponse, error) {
	botID, limit := request.GetBotId(), defaultCandidates
	if _, err := s.bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	if request.Limit != nil {
		limit = min(max(int(request.GetLimit()), 1), maxCandidates)
	}
	cursor, err := sqlite.One[int64](ctx, s.log, `SELECT coalesce(max(sequence), 0) FROM memory_cursors WHERE bot_id = ?`, botID)
	if err != nil {
		return nil, err
	}
	response := &pb.ListMemoryCandidatesResponse{Status: "delta"}
	if cursor == 0 {
		response.Status = "snapshot"
	}
	var open []int64
	for more := true; more && len(open) < limit; {
		var imported int
		if cursor, imported, more, err = s.importTurns(ctx, botID, cursor); err != nil {
			return nil, err
		}
		response.Imported += int32(imported)
		open, err = sqlite.All(ctx, s.log, sqlite.Column[int64],
			`SELECT sequence FROM memory_candidates WHERE bot_id = ? AND closed_by = '' ORDER BY sequence LIMIT ?`, botID, limit)
		if err != nil {
			return nil, err
		}
	}
	for _, sequence := range open {
		answer, err := timeline.Of(s.log, botID).Between(ctx, sequence-1, sequence)
		if err != nil || len(answer) == 0 {
			return response, err
		}
		candidate, err := s.candidateOf(ctx, botID, answer[0])
		if err != nil {
			return nil, err
		}
		response.Items = append(response.Items, candidate)
	}
	return response, nil
}

// OrganizeMemoryCandidate saves the memories before it closes the candidate, so that a crash loses none.
func (s *Service) OrganizeMemoryCandidate(
	ctx context.Context, request *pb.OrganizeMemoryCandidateRequest,
) (*pb.OrganizeMemoryCandidateResponse, error) {
	drafts := request.GetMemories()
	if len(drafts) == 0 || len(drafts) > maxPerRequest {
		return nil, fault.Invalid("MEMORY_CANDIDATE_MEMORIES_INVALID",
			"memories must hold from 1 to %d. To keep nothing, dismiss the candidate.", maxPerRequest)
	}
	var entries []*entry
	for nth, draft := range drafts {
		fresh, err := newEntry(ctx, draft, nth)
		if err != nil {
			return nil, err
		}
		fresh.Candidate, entries = request.GetCandidateId(), append(entries, fresh)
	}
	sequence, err := s.openCandidate(ctx, request.GetBotId(), request.GetCandidateId())
	if err != nil {
		return nil, err
	}
	response := &pb.OrganizeMemoryCandidateResponse{Id: request.GetCandidateId(), Status: "organized"}
	for nth, fresh := range entries {
		saved, err := s.remember(ctx, request.GetBotId(), drafts[nth].GetScope(), fresh)
		if err != nil {
			return nil, err
		}
		response.Memories = append(response.Memories, saved)
	}
	return response, s.closeCandidate(ctx, sequence)
}

func (s *Service) DismissMemoryCandidate(
	ctx context.Context, request *pb.DismissMemoryCandidateRequest,
) (*pb.DismissMemoryCandidateResponse, error) {
	sequence, err := s.openCandidate(ctx, request.GetBotId(), request.GetCandidateId())
	if err != nil {
		return nil, err
	}
	return &pb.DismissMemoryCandidateResponse{Id: request.GetCandidateId(), Status: "dismissed"}, s.closeCandidate(ctx, sequence)
}

// openCandidate finds a candidate that is open, or that this same request has closed.
func (s *Service) openCandidate(ctx context.Context, botID, id string) (sequence int64, err error) {
	if _, err := s.bots.Get(ctx, botID); err != nil {
		return 0, err
	}
	answer, err := timeline.Get(ctx, s.log, botID, strings.TrimPrefix(id, candidatePrefix))
	if err == nil {
		sequence, err = sqlite.One[int64](ctx, s.log,
			`SELECT sequence FROM memory_candidates WHERE sequence = ? AND closed_by IN ('', ?)`, answer.GetSequence(), rpc.RequestID(ctx))
	}
	if fault.Is(err, timeline.CodeNotFound) || errors.Is(err, sql.ErrNoRows) {
		return 0, fault.NotFound("MEMORY_CANDIDATE_NOT_FOUND", "There is no open candidate %.100q. List the candidates again.", id)
	}
	return sequence, err
}

func (s *Service) closeCandidate(ctx context.Context, sequence int64) error {
	return s.log.Exec(ctx, `UPDATE memory_candidates SET closed_by = ? WHERE sequence = ?`, rpc.RequestID(ctx), sequence)
}
