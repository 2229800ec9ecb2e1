package harness

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "bellteam/proto/bellteam/v1"
)

const (
	// gatherTime is how long a change of a step waits for others. deliverd then writes a few times a second
	// at most, however fast the CLI works, and a send seldom finds a write ahead of it.
	gatherTime = 200 * time.Millisecond
	// maxSteps is how many steps of one turn are kept. The rest are only counted.
	maxSteps = 1000
	// turnBytes is how much a turn's steps may hold before each further one is cut to its essentials.
	turnBytes = 4 << 20
	planID    = "plan"
)

// Steps makes events out of the steps that an adapter reports. No step leaves it unmasked or uncut.
// The turn's other events pass through it, so that all keep their order.
type Steps struct {
	emit func(*pb.SeatEvent)

	mu      sync.Mutex
	secrets secrets
	begun   map[string]beginning // of the steps that have not ended, by id
	changed []*pb.Step           // since the last event
	omitted int32                // likewise
	timer   *time.Timer
	number  int64 // of the launch's newest step
	// The turn's steps so far, and their bytes.
	count, spent int
}

// A beginning is what a step keeps from its first report. One that is omitted has no number.
type beginning struct {
	number int64
	at     *timestamppb.Timestamp
}

func newSteps(emit func(*pb.SeatEvent)) *Steps {
	return &Steps{emit: emit, begun: map[string]beginning{}}
}

// MaskSecretsOf says where the secrets are. It must come before the CLI starts.
func (s *Steps) MaskSecretsOf(launch *pb.Launch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets = secretsOf(launch)
}

// Report takes a step as it now stands, whole. One without a status is running, and nil is ignored.
// The step must not be used afterwards.
func (s *Steps) Report(step *pb.Step) {
	if step.GetId() == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	first, known := s.begun[step.GetId()]
	if !known {
		first = s.beginLocked()
	}
	s.begun[step.GetId()] = first
	step.Number, step.StartedAt = first.number, first.at
	step.Status = cmp.Or(step.GetStatus(), pb.StepStatus_STEP_STATUS_RUNNING)
	if step.GetStatus() != pb.StepStatus_STEP_STATUS_RUNNING && step.GetId() != planID {
		step.EndedAt = timestamppb.Now()
		delete(s.begun, step.GetId())
	}
	if at := slices.IndexFunc(s.changed, func(other *pb.Step) bool { return other.GetNumber() == first.number }); at >= 0 {
		s.changed[at] = step
	} else if first.number > 0 {
		s.changed = append(s.changed, step)
	}
	if s.timer == nil {
		s.timer = time.AfterFunc(gatherTime, s.flush)
	}
}

// Plan replaces the running turn's plan.
func (s *Steps) Plan(entries []*pb.PlanEntry) {
	s.Report(&pb.Step{
		Id:     planID,
		Kind:   pb.StepKind_STEP_KIND_PLAN,
		Title:  "Plan",
		Status: pb.StepStatus_STEP_STATUS_DONE,
		Plan:   entries,
	})
}

func (s *Steps) beginLocked() beginning {
	if s.count++; s.count > maxSteps {
		s.omitted++
		return beginning{}
	}
	s.number++
	return beginning{number: s.number, at: timestamppb.Now()}
}

// pass emits another event, after the steps that came before it.
func (s *Steps) pass(event *pb.SeatEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if event.GetTextDelta() == "" {
		s.flushLocked()
	}
	if event.GetTurnStarted() != nil {
		s.count, s.spent = 0, 0
		delete(s.begun, planID)
	}
	s.emit(event)
}

func (s *Steps) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flushLocked()
}

func (s *Steps) flushLocked() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	if len(s.changed) == 0 && s.omitted == 0 {
		return
	}
	mask := s.secrets.masker()
	for _, step := range s.changed {
		room := usualRoom
		if s.spent > turnBytes {
			room = leastRoom
		}
		room.fit(step, mask)
		s.spent += proto.Size(step)
	}
	s.emit(&pb.SeatEvent{Event: &pb.SeatEvent_Steps{Steps: &pb.StepsChanged{Steps: s.changed, Omitted: s.omitted}}})
	s.changed, s.omitted = nil, 0
}
