package harness

import (
	"slices"
	"strconv"

	pb "bellteam/proto/bellteam/v1"
)

// A request is a CLI waiting for permission, or for the answer to a question.
type request struct {
	id       string // ours, new each time that it is put to the owner
	key      string // the CLI's
	proposal *pb.Proposal
	action   *pb.Action
	answer   func(allow bool, reason string)
	// A question has these in place of a proposal. Its answer is called only when it gets no reply.
	question *pb.Question
	reply    func(text string)
}

// Ask puts a proposal to the owner, whose rules judge the action. answer is called at most once, and must not block.
// It gets a reason only with a no, and only if the owner gave one.
func (t *Turns) Ask(key string, proposal *pb.Proposal, action *pb.Action, answer func(allow bool, reason string)) {
	if !t.asks {
		answer(true, "")
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.askLocked(request{key: key, proposal: proposal, action: action, answer: answer})
}

// Withdraw says that the CLI no longer waits for the answer to a request.
func (t *Turns) Withdraw(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r, open := t.closeLocked(func(r request) bool { return r.key == key }); open {
		t.withdrawLocked(r)
	}
}

// Decide passes on the owner's answer. One to a request that is no longer open is ignored.
func (t *Turns) Decide(id string, allow bool, reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r, open := t.closeLocked(func(r request) bool { return r.id == id }); open {
		r.answer(allow, reason)
	}
}

func (t *Turns) askLocked(r request) {
	t.asked++
	r.id = strconv.Itoa(t.asked)
	t.requests = append(t.requests, r)
	asked := &pb.PermissionAsked{Id: r.id, Proposal: r.proposal, Action: r.action, Question: r.question}
	t.emit(&pb.SeatEvent{Event: &pb.SeatEvent_PermissionAsked{PermissionAsked: asked}})
}

func (t *Turns) closeLocked(match func(request) bool) (r request, open bool) {
	at := slices.IndexFunc(t.requests, match)
	if at < 0 {
		return request{}, false
	}
	r = t.requests[at]
	t.requests = slices.Delete(t.requests, at, at+1)
	return r, true
}

func (t *Turns) withdrawLocked(r request) {
	t.emit(&pb.SeatEvent{Event: &pb.SeatEvent_PermissionWithdrawn{PermissionWithdrawn: r.id}})
}

func (t *Turns) withdrawAllLocked() []request {
	open := t.requests
	t.requests = nil
	for _, r := range open {
		t.withdrawLocked(r)
	}
	return open
}
