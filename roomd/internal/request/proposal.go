package request

import (
	"context"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/surface"
)

// ProposalLife is Life for a request that proposes a write to the surface.
const ProposalLife = 7 * 24 * time.Hour

// IsProposal goes by the request's life, which spares reading its payload.
func (r *Request) IsProposal() bool { return r.ExpiresAt.Sub(r.At) > ProposalLife/2 }

// CountProposals gives how many of a member's proposals are outstanding.
func CountProposals(ctx context.Context, db sqlite.Querier, roomID, memberID string) (count int, err error) {
	open, err := read(ctx, db, `WHERE room_id = ? AND member_id = ? AND expires_at > ?`, roomID, memberID, time.Now().UnixMilli())
	for _, r := range open {
		if r.IsProposal() {
			count++
		}
	}
	return count, err
}

// Apply writes a proposal in its proposer's name. It fails if that is stale.
func (r *Request) Apply(ctx context.Context, tx *changelog.Tx, approver *gp.Sender) (*gp.Applied, error) {
	payload, err := r.Payload(ctx, tx)
	if err != nil {
		return nil, err
	}
	proposal, err := surface.ParseProposal(payload.GetText())
	if err != nil {
		return nil, err
	}
	proposer, err := member.Get(ctx, tx, r.RoomID, r.From.GetMemberId())
	if err != nil {
		return nil, err
	} else if proposer == nil {
		return nil, fault.Conflict("MEMBER_GONE", "Whoever proposed this has left the room's team.")
	}
	cursor, err := surface.Approve(ctx, tx, r.RoomID, surface.Writer{
		Author: &pb.SurfaceAuthor{MemberId: proposer.ID, Label: proposer.Label}, Sight: surface.Sight{After: proposer.ReadsAfter},
		ApprovedBy: &pb.SurfaceAuthor{MemberId: approver.GetMemberId(), Label: approver.GetLabel()},
	}, proposal)
	return &gp.Applied{Key: proposal.GetItem().GetKey(), Cursor: cursor}, err
}

// settle answers a proposal that the owner has allowed. Its card has closed, so one that cannot be
// written is declined, with the reason. A single write that is refused has changed nothing.
func (r *Request) settle(ctx context.Context, tx *changelog.Tx, owner *gp.Sender) error {
	response := &gp.ActionResponse{Approved: new(true)}
	_, err := r.Apply(ctx, tx, owner)
	if refusal, ok := fault.As(err); ok {
		response = &gp.ActionResponse{Approved: new(false), Result: "The owner allowed it, but it was not written. " + refusal.Message}
	} else if err != nil {
		return err
	}
	_, err = r.Answer(ctx, tx, owner, wire.JSON(response))
	return err
}
