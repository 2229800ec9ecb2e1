package harness

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/driver"
	pb "bellteam/proto/bellteam/v1"
)

// Turns makes events out of what an adapter reports, and keeps the promises that hold for every CLI:
// a turn starts once, before its other events; each delivery ends in exactly one turn; words are
// either interim or the answer; a failed turn has no answer.
type Turns struct {
	// Steps takes what the CLI does: its commands, edits and other calls.
	Steps *Steps

	emit func(*pb.SeatEvent)
	asks bool

	mu           sync.Mutex
	changed      chan struct{} // closed and replaced when a turn begins or ends, or a delivery is forgotten
	conversation string
	waiting      []string // deliveries that no turn has taken, oldest first
	turn         *Turn
	requests     []request
	asked        int
	windows      []*pb.UsageWindow // reported since the last turn ended
}

// Turn is one that has begun.
type Turn struct {
	Began time.Time
	// Ended is closed when the turn has ended, or the CLI has.
	Ended chan struct{}

	deliveries []string
	held       []string // words that are the answer unless more work follows
	limit      *pb.UsageLimit
	worked     bool // the model has written or done something
	refused    bool
	streaming  bool // live text has come since the last finished words

	providerDown bool
	context      *pb.ContextUse
}

// NewTurns reports to emit, which must not block. Unless asks is set, it allows every request itself.
func NewTurns(emit func(*pb.SeatEvent), asks bool) *Turns {
	steps := newSteps(emit)
	return &Turns{Steps: steps, emit: steps.pass, asks: asks, changed: make(chan struct{})}
}

// Stopped is the failure of a turn that was interrupted.
func Stopped() *pb.Fault {
	return &pb.Fault{Code: driver.CodeStopped, Message: "The turn was stopped."}
}

// SetConversation says what resumes the conversation from now on.
func (t *Turns) SetConversation(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.conversation = id
}

// Expect notes a delivery that is about to be sent, and says whether a turn is under way or due.
func (t *Turns) Expect(deliveryID string) (steered bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	steered = t.turn != nil || len(t.waiting) > 0
	t.waiting = append(t.waiting, deliveryID)
	return steered
}

// Forget takes back Expect for a delivery that the CLI did not get.
func (t *Turns) Forget(deliveryID string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.claimLocked(deliveryID)
	t.announceLocked()
}

// Current gives the running turn, or waits for the one that is due. It is nil when there is neither.
func (t *Turns) Current(ctx context.Context) (*Turn, error) {
	for {
		t.mu.Lock()
		turn, due, changed := t.turn, len(t.waiting) > 0, t.changed
		t.mu.Unlock()
		if turn != nil || !due {
			return turn, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Begin says that a turn runs and has taken these deliveries. Ids that are not waiting are ignored.
func (t *Turns) Begin(deliveryIDs ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turn := t.beginLocked()
	for _, id := range deliveryIDs {
		if t.claimLocked(id) {
			turn.deliveries = append(turn.deliveries, id)
		}
	}
}

func (t *Turns) Stream(delta string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delta == "" {
		return
	}
	turn := t.beginLocked()
	if !turn.streaming && len(turn.held) > 0 {
		delta = "\n\n" + delta
	}
	turn.streaming, turn.worked = true, true
	t.emit(&pb.SeatEvent{Event: &pb.SeatEvent_TextDelta{TextDelta: delta}})
}

// Say holds finished words, which are the answer unless GoOn follows.
func (t *Turns) Say(words string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turn := t.beginLocked()
	turn.streaming = false
	if strings.TrimSpace(words) != "" {
		turn.held, turn.worked = append(turn.held, words), true
	}
}

// GoOn says that the model is still at work, so what it has said so far was interim.
func (t *Turns) GoOn() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil {
		t.turn.worked = true
	}
	t.goOnLocked()
}

// Refused says that the running turn is failing because the provider finds its request invalid.
func (t *Turns) Refused() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.beginLocked().refused = true
}

// ReportWindows says how much of some of the subscription's windows has been used.
func (t *Turns) ReportWindows(windows []*pb.UsageWindow) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.windows = driver.MergeWindows(t.windows, windows)
}

// HitLimit says that the running turn is failing because the subscription is spent. resetsAt is in
// Unix seconds, or 0. model is empty unless the limit is that model's alone.
func (t *Turns) HitLimit(resetsAt int64, model string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.beginLocked().limit = &pb.UsageLimit{ResetsAt: UnixTime(resetsAt), Model: model}
}

// UnixTime reads a CLI's Unix seconds, of which 0 means unknown.
func UnixTime(seconds int64) *timestamppb.Timestamp {
	if at := (&timestamppb.Timestamp{Seconds: seconds}); seconds > 0 && at.IsValid() {
		return at
	}
	return nil
}

// End ends the running turn. failure and usage may be nil.
func (t *Turns) End(failure *pb.Fault, usage *pb.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil {
		t.endLocked(failure, usage)
	}
}

// Drop fails a waiting delivery that the CLI will never run, in a turn of its own. It is for use
// between turns.
func (t *Turns) Drop(deliveryID string, failure *pb.Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.claimLocked(deliveryID) {
		turn := t.beginLocked()
		turn.deliveries = append(turn.deliveries, deliveryID)
		t.endLocked(failure, nil)
	}
}

// Abandon is for when the CLI has ended. What it had said is kept, as interim words.
func (t *Turns) Abandon() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Steps.flush()
	t.goOnLocked()
	t.withdrawAllLocked()
	t.waiting = nil
	t.finishLocked()
}

func (t *Turns) beginLocked() *Turn {
	if t.turn == nil {
		t.turn = &Turn{Began: time.Now(), Ended: make(chan struct{})}
		t.emit(&pb.SeatEvent{Event: &pb.SeatEvent_TurnStarted{TurnStarted: &pb.TurnStarted{ConversationId: t.conversation}}})
		t.announceLocked()
	}
	return t.turn
}

func (t *Turns) goOnLocked() {
	if words := t.releaseLocked(); words != "" {
		t.emit(&pb.SeatEvent{Event: &pb.SeatEvent_InterimWords{InterimWords: words}})
	}
}

func (t *Turns) releaseLocked() string {
	if t.turn == nil {
		return ""
	}
	words := strings.Join(t.turn.held, "\n\n")
	t.turn.held = nil
	return words
}

func (t *Turns) endLocked(failure *pb.Fault, usage *pb.Usage) {
	if failure != nil {
		t.goOnLocked()
	}
	open := t.withdrawAllLocked()
	t.emit(&pb.SeatEvent{Event: &pb.SeatEvent_TurnEnded{TurnEnded: &pb.TurnEnded{
		DeliveryIds: t.turn.deliveries, Answer: t.releaseLocked(), Failure: failure, Usage: usage,
		Windows: t.windows, UsageLimit: t.turn.limit, RequestRefused: t.turn.refused && !t.turn.worked,
		ProviderDown: t.turn.providerDown, Context: t.turn.context,
	}}})
	t.windows = nil
	t.finishLocked()
	// A card ends with its turn, but an agent in the background would wait for its answer for ever.
	for _, r := range open {
		if failure != nil {
			r.answer(false, "")
		} else {
			t.askLocked(r)
		}
	}
}

func (t *Turns) finishLocked() {
	if t.turn != nil {
		close(t.turn.Ended)
		t.turn = nil
	}
	t.announceLocked()
}

func (t *Turns) claimLocked(deliveryID string) bool {
	at := slices.Index(t.waiting, deliveryID)
	if at >= 0 {
		t.waiting = slices.Delete(t.waiting, at, at+1)
	}
	return at >= 0
}

func (t *Turns) announceLocked() {
	close(t.changed)
	t.changed = make(chan struct{})
}
