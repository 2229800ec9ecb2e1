package aiterm

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const ledgerName = "ledger.json"

// A ledger is all that the next deliverd needs to go on with a launch. That may be a newer binary, so
// no field may be renamed.
type ledger struct {
	launched
	Model string

	// Sent is the latest send, which is saved before anything is typed.
	Sent *send
	// Turns are those that are waited for, oldest first. A steer counts as one until its place is known.
	Turns []*turn
	// Dispatch is the event cursor of the latest dispatch, and Heard the number of its last interim word.
	Dispatch *int64
	Heard    int

	Unasked unasked
	// AtDialog says that a dialog has been reported, and its end has not.
	AtDialog bool

	Sequence int64
	// Events may not have been saved by deliverd.
	Events []event
	Ended  bool
}

// launched is the part of a ledger that never changes after the launch.
type launched struct {
	SeatID, LaunchID, Harness, Folder, ToolsAt string
	Place                                      []string
	Began                                      time.Time
	Reach                                      *pb.Reach
	// Files is the folder within the bot's HOME for what the bot has to read. A launch of v0.1 has none, nor a reach.
	Files string
	// AitermLaunchID is empty until the CLI takes input.
	AitermLaunchID string
	Pid            int
}

// A send is in doubt until it is taken.
type send struct {
	DeliveryID string
	// Token is in the text, so that Throughline's record of its turn can be found.
	Token string
	// Before is the event cursor of the dispatch before it.
	Before         *int64
	Taken, Steered bool
	// DoubtedAt is kept so that a deliverd that keeps restarting does not begin its wait anew each time.
	DoubtedAt time.Time `json:",omitzero"`
}

type turn struct {
	DeliveryIDs, Tokens []string
	Cursor              int64
	Waiter              waiter
	Steer               bool
	// Borrowed says that the CLI was at work of its own, so the next turn to end may be that one.
	Borrowed bool
	// Residue says that the text may still sit in the input box.
	Residue bool
	// Error is the CLI's latest complaint during the turn.
	Error string
}

func (t *turn) join(other *turn) {
	t.DeliveryIDs, t.Tokens = append(t.DeliveryIDs, other.DeliveryIDs...), append(t.Tokens, other.Tokens...)
}

type event struct{ *pb.SeatEvent }

func (e event) MarshalJSON() ([]byte, error) { return protojson.Marshal(e.SeatEvent) }

func (e *event) UnmarshalJSON(data []byte) error {
	e.SeatEvent = new(pb.SeatEvent)
	return protojson.Unmarshal(data, e.SeatEvent)
}

func readLedger(dir string) (kept ledger, err error) {
	data, err := os.ReadFile(filepath.Join(dir, ledgerName))
	if err == nil {
		err = json.Unmarshal(data, &kept)
	}
	return kept, err
}

func (l *ledger) emit(happened *pb.SeatEvent) {
	l.Sequence++
	happened.Sequence = l.Sequence
	l.Events = append(l.Events, event{happened})
}

func (l *ledger) emitStart() {
	l.emit(&pb.SeatEvent{Event: &pb.SeatEvent_TurnStarted{TurnStarted: &pb.TurnStarted{ConversationId: l.LaunchID}}})
}

func (l *ledger) emitWords(words string) {
	l.emit(&pb.SeatEvent{Event: &pb.SeatEvent_InterimWords{InterimWords: words}})
}

func (l *ledger) emitEnd(deliveryIDs []string, answer string, failure *pb.Fault) {
	ended := &pb.TurnEnded{DeliveryIds: deliveryIDs, Answer: answer, Failure: failure}
	// Aiterm has a limit only as the CLI's words, so the time of its reset stays unknown.
	if failure.GetCode() == driver.CodeRateLimited && !strings.Contains(failure.GetMessage(), "429") {
		ended.UsageLimit = &pb.UsageLimit{Model: spentModel(failure.GetMessage())}
	}
	l.emit(&pb.SeatEvent{Event: &pb.SeatEvent_TurnEnded{TurnEnded: ended}})
}

func (l *ledger) track(t *turn) {
	if l.Turns = append(l.Turns, t); len(l.Turns) == 1 {
		l.emitStart()
	}
}

// endTurn ends the oldest turn.
func (l *ledger) endTurn(answer string, failure *pb.Fault) {
	l.emitEnd(l.Turns[0].DeliveryIDs, answer, failure)
	if l.Turns = l.Turns[1:]; len(l.Turns) > 0 {
		l.emitStart()
	}
}

// commit saves the ledger, and only then lets anyone see its events: a number that deliverd has saved
// must mean the same event after a crash.
func (s *seat) commit() error {
	s.Events = slices.DeleteFunc(s.Events, func(e event) bool { return e.GetSequence() <= s.saved.Load() })
	data, err := json.Marshal(s.ledger)
	if err == nil {
		err = userfile.Write(filepath.Join(s.dir, ledgerName), data)
	}
	if s.unwritten = err != nil; err == nil {
		s.publish()
	}
	return err
}

// A view is what the goroutines that do not hold the seat may know of the ledger.
type view struct {
	events []event
	oldest *turn
	ended  bool
	// wantsRecord says that Throughline may have something to add.
	wantsRecord bool
	// outdated is closed when there is a newer view.
	outdated chan struct{}
}

func (s *seat) publish() {
	next := &view{events: slices.Clone(s.Events), ended: s.Ended, wantsRecord: s.wantsRecord(), outdated: make(chan struct{})}
	if len(s.Turns) > 0 {
		next.oldest = s.Turns[0]
	}
	if previous := s.view.Swap(next); previous != nil {
		close(previous.outdated)
	}
}
