package claude

import (
	"cmp"
	"context"

	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

// contextFields are those of a frame that tell how full the conversation is.
type contextFields struct {
	CompactError    string `json:"compact_error"`
	CompactMetadata struct {
		PostTokens int64 `json:"post_tokens"`
	} `json:"compact_metadata"`
}

// replyUsage is that of one request to the model, which holds the whole conversation.
type replyUsage struct {
	Input         int64 `json:"input_tokens"`
	CacheCreation int64 `json:"cache_creation_input_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
	Output        int64 `json:"output_tokens"`
}

func (u replyUsage) total() int64 { return u.Input + u.CacheCreation + u.CacheRead + u.Output }

// learnLimit asks how much a conversation may hold, which can be less than the model's window. The summary costs no
// request to the provider. A CLI that gives no answer leaves the limit unknown.
func (s *session) learnLimit(ctx context.Context) {
	var usage struct{ MaxTokens int64 }
	_ = s.control(ctx, object{"subtype": "get_context_usage", "detail": "summary"}, &usage)
	s.contextLimit.Store(usage.MaxTokens)
}

func (s *session) Compact(_ context.Context, deliveryID string) error {
	s.compacting.Store(true)
	return s.Write(object{"type": "user", "uuid": deliveryID, "message": object{"role": "user", "content": "/compact"}})
}

// followContext notes what any frame says of the conversation's size.
func (s *session) followContext(f *frame) {
	switch {
	case f.Type == "assistant" && f.Message.Usage.total() > 0:
		s.turn.held = f.Message.Usage
	case f.Event.Usage.Output > 0:
		// A reply's own length is told only at the end of its stream.
		s.turn.held.Output = f.Event.Usage.Output
	case f.Subtype == "compact_boundary":
		s.turn.held, s.turn.compacted = replyUsage{Input: f.CompactMetadata.PostTokens}, true
	case f.CompactError != "":
		s.turn.compactError = f.CompactError
	}
}

// compactionFailure is needed because the result of /compact is a success even when nothing was compacted.
func (s *session) compactionFailure(result *frame) *pb.Fault {
	if !s.compacting.Swap(false) || s.turn.compacted {
		return nil
	}
	return &pb.Fault{
		Code:    driver.CodeCompactFailed,
		Message: "Claude Code did not compact the conversation: " + cmp.Or(s.turn.compactError, result.Result),
	}
}
