package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
)

const (
	candidatePrefix = "turn-"
	maxTurnText     = 1200
	itemsPerImport  = 200
)

// importTurns makes candidates of the turns that ended in the next stretch of a timeline.
func (s *Service) importTurns(ctx context.Context, botID string, after int64) (cursor int64, imported int, more bool, err error) {
	items, err := timeline.Of(s.log, botID).After(ctx, after, itemsPerImport)
	if len(items) == 0 {
		return after, 0, false, err
	}
	var turns []int64
	for _, item := range items {
		// A turn that took only a room's posts has nothing here that it answered.
		if taken, err := s.takenBy(ctx, botID, item); err != nil {
			return after, 0, false, err
		} else if len(taken) > 0 {
			turns = append(turns, item.GetSequence())
		}
	}
	cursor = items[len(items)-1].GetSequence()
	return cursor, len(turns), len(items) == itemsPerImport, s.log.Write(ctx, func(tx *changelog.Tx) error {
		for _, sequence := range turns {
			if err := tx.Exec(ctx,
				`INSERT OR IGNORE INTO memory_candidates (sequence, bot_id) VALUES (?, ?)`, sequence, botID); err != nil {
				return err
			}
		}
		return tx.Exec(ctx, `REPLACE INTO memory_cursors (bot_id, sequence) VALUES (?, ?)`, botID, cursor)
	})
}

// takenBy gives the messages of a timeline that an answer's turn took.
func (s *Service) takenBy(ctx context.Context, botID string, answer *pb.Item) (taken []*pb.Item, err error) {
	for _, id := range answer.GetAnswers() {
		if item, err := timeline.Get(ctx, s.log, botID, id); err == nil {
			taken = append(taken, item)
		} else if !fault.Is(err, timeline.CodeNotFound) {
			return nil, err
		}
	}
	return taken, nil
}

func (s *Service) candidateOf(ctx context.Context, botID string, answer *pb.Item) (*pb.MemoryCandidate, error) {
	taken, err := s.takenBy(ctx, botID, answer)
	var messages, senders []string
	for _, item := range taken {
		messages = append(messages, item.GetMessage())
		if sender := cmp.Or(item.GetPeer(), item.GetSentBy().GetId(), speaker.Owner); !slices.Contains(senders, sender) {
			senders = append(senders, sender)
		}
	}
	told := strings.Join(messages, "\n\n")
	user, assistant := text.Cut(told, maxTurnText), text.Cut(answer.GetMessage(), maxTurnText)
	return &pb.MemoryCandidate{
		Id: candidatePrefix + answer.GetId(), User: user, From: senders, Assistant: assistant,
		CompletedAt: answer.GetAt(), Truncated: user != told || assistant != answer.GetMessage(),
	}, err
}
