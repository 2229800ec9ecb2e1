package harness

import (
	"context"

	pb "bellteam/proto/bellteam/v1"
)

// Compactor is a Session whose CLI can replace its conversation's history with a summary.
type Compactor interface {
	// Compact is Send for a delivery that asks for that. It is called between turns, and takes a turn of its own.
	Compact(ctx context.Context, deliveryID string) error
}

// ReportContext says how full the running turn has made the conversation. limit is 0 where the CLI does not say.
func (t *Turns) ReportContext(tokens, limit int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil && tokens > 0 {
		t.turn.context = &pb.ContextUse{Tokens: tokens, Limit: limit}
	}
}

// ProviderDown says that the running turn is failing because the provider cannot be reached, or has an error of its own.
func (t *Turns) ProviderDown() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.beginLocked().providerDown = true
}
