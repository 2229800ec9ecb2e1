package planner

import (
	"cmp"
	"context"
	"fmt"

	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// Runs that were kept from their times go in the order of those times, since an upload may need the export before it.

const (
	codeInLine = "SCHEDULE_IN_LINE"
	// codeMessageInLine is deliverd's, for a prompt that has been released and follows other messages.
	codeMessageInLine = "IN_LINE"
)

// holdsAll reports whether a reason to wait is one for all of a holder's runs, which are then released together.
func holdsAll(code string) bool {
	return code == schedule.CodePaused || code == runner.CodeAwaitsApproval
}

func (u *underWay) compare(other *underWay) int {
	return cmp.Or(u.run.GetDueAt().AsTime().Compare(other.run.GetDueAt().AsTime()), cmp.Compare(u.number, other.number))
}

// holdsUp reports whether another run has to wait for this one.
func (u *underWay) holdsUp(later *underWay) bool {
	reason := u.waiting.GetReason()
	isOnItsWay := reason == "" || reason == codeInLine || reason == codeMessageInLine
	switch {
	case !u.held || u.compare(later) >= 0:
		return false
	case !isOnItsWay && !holdsAll(reason): // A card or a usage limit may take days.
		return false
	case u.job.Schedule.Command != nil:
		return true
	case later.job.Schedule.Command == nil:
		return !u.handedOver
	}
	return later.held // A turn has no time limit, so it delays no command that is on time.
}

// lineLocked gives the reason why a run has to wait for an earlier one, or nil.
func (b *book) lineLocked(u *underWay) *pb.Fault {
	var first *underWay
	for _, other := range b.running {
		if other.holdsUp(u) && (first == nil || other.compare(first) < 0) {
			first = other
		}
	}
	switch {
	case first == nil:
		return nil
	case holdsAll(first.waiting.GetReason()):
		return &pb.Fault{Code: first.waiting.GetReason(), Message: first.waiting.GetReasonMessage()}
	}
	message := fmt.Sprintf("It waits for “%s”, which was due before it.", schedule.Title(first.job.Schedule))
	return &pb.Fault{Code: codeInLine, Message: message}
}

// awaitTurn is a job's AwaitTurn.
func (b *book) awaitTurn(ctx context.Context, u *underWay) (waited bool, err error) {
	for ; ; waited = true {
		moved, inLine := b.takePlace(ctx, u)
		if !inLine {
			return waited, ctx.Err()
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return waited, ctx.Err()
		}
	}
}

// takePlace looks at the file first, since no sweep may have seen an edit yet.
func (b *book) takePlace(ctx context.Context, u *underWay) (moved <-chan struct{}, inLine bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isRead := b.refreshLocked(ctx, amendment{}) == nil
	cause, reason := b.outdatedLocked(u), b.lineLocked(u)
	if isRead && reason == nil && b.findLocked(u.job.Schedule.GetId()) == nil {
		cause = schedule.ErrRemoved
	}
	if cause != nil && (u.hasWaited || reason != nil) {
		u.callOff(cause)
		u.run.StartedAt = nil
	}
	if ctx.Err() == nil {
		b.setWaitLocked(u, reason)
	}
	return b.line.Next(), reason != nil
}
