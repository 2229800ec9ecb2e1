package guest

import (
	"context"
	"slices"
	"strings"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/manifest"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/request"
	"bellteam/roomd/internal/surface"
)

const (
	// maxCards keeps one account from filling the owner's inbox.
	maxCards     = 5
	maxProposals = 3
)

// ask opens an action request. One that the owner must answer is a card.
func (out *sending) ask(ctx context.Context) error {
	r := &request.Request{RoomID: out.RoomID, From: out.from.Identity()}
	proposal, err := surface.ParseProposal(out.Payload)
	switch {
	case err != nil:
	case proposal != nil:
		err = out.propose(ctx, r, proposal)
	default:
		err = out.address(ctx, r, field(out.Payload, "to"))
	}
	if err == nil && r.CardID != "" {
		err = out.checkCards(ctx)
	}
	if err == nil {
		err = r.Open(ctx, out.tx, out.Payload, out.RefID)
	}
	out.receipt.Cursor = r.Cursor
	return err
}

// propose makes r a request for a write to the surface. That asks nothing of anyone's machine, so it needs no capability.
func (out *sending) propose(ctx context.Context, r *request.Request, proposal *pb.SurfaceProposal) error {
	needsSource := out.room.Manifest.GetPreset() == "topic"
	if err := surface.CheckProposal(ctx, out.tx, out.RoomID, out.from.Range, proposal, needsSource); err != nil {
		return err
	}
	r.IsProposal = true
	if !out.room.IsGuestRoom() {
		r.CardID = out.id
	}
	open, err := request.CountProposals(ctx, out.tx, out.RoomID, out.from.ID)
	if open >= maxProposals {
		return fault.Conflict("REQUEST_LIMIT", "%d of your proposals are open, which is the limit. Wait for an answer.", maxProposals)
	}
	return err
}

// address says whom r asks. With no to, that is the room's first bot, and in a room with none, every guest.
// It is never the host, which only talks.
func (out *sending) address(ctx context.Context, r *request.Request, to string) error {
	bots := out.bots.snapshot
	for _, bot := range slices.Insert(slices.Clone(bots.GetMembers()), 0, bots.GetRepresentative()) {
		if bot != nil && bot.GetId() != out.room.HostID && (to == "" || to == bot.GetId() || strings.EqualFold(to, bot.GetName())) {
			r.ToID, r.CardID = bot.GetId(), out.id
			return nil
		}
	}
	if to == "" {
		peers, granting, err := out.from.Peers(ctx, out.tx, member.RequestActions)
		if err == nil && (peers == 0 || granting < peers) {
			err = fault.Forbidden("CAPABILITY_MISSING",
				`Not every other member grants request_actions. Ask one that does, with its member_id as the payload's "to".`)
		}
		return err
	}
	switch asked, err := member.Guest(ctx, out.tx, out.RoomID, to); {
	case err != nil:
		return err
	case asked == nil || !asked.IsActive() || asked.ID == out.from.ID:
		return fault.Invalid(codePayloadInvalid,
			`The payload's "to" must be the member_id of another guest, or of a bot that is not the host.`)
	case !asked.Grants(member.RequestActions):
		return fault.Forbidden("CAPABILITY_MISSING", "That member does not grant request_actions. Nothing was sent.")
	}
	r.ToID = to
	return nil
}

func (out *sending) checkCards(ctx context.Context) error {
	waiting, err := request.CountCards(ctx, out.tx, out.from.AccountID)
	if waiting >= maxCards {
		return fault.Conflict("REQUEST_LIMIT",
			"%d of your requests wait for the owner, which is the limit. Wait for an answer.", maxCards)
	}
	return err
}

// answer responds to a request. To approve a proposal also writes it, if the approver may write.
func (out *sending) answer(ctx context.Context) error {
	response := new(gp.ActionResponse)
	if err := wire.FromJSON(out.Payload, response); err != nil {
		return err
	} else if response.Approved == nil {
		return fault.Invalid(codePayloadInvalid, "An action_response needs approved, true or false.")
	}
	if err := text.Check(text.Rule{Key: "result", Code: codePayloadInvalid, Value: response.GetResult(), Max: 2000}); err != nil {
		return err
	}
	r, err := request.Find(ctx, out.tx, out.RoomID, out.RefID)
	switch {
	case err != nil:
		return err
	case r == nil || !out.from.Range.Has(r.Cursor):
		return fault.Conflict("REQUEST_NOT_OPEN",
			"ref_id must be the cursor of an action_request. This one is none, or is already answered.")
	case r.From.GetId() == out.from.ID:
		return fault.Forbidden("REQUEST_IS_YOURS", "You cannot answer your own request.")
	case r.CardID != "":
		return fault.Forbidden("OWNER_REQUIRED", "That request is to a bot or to the owner, so only the server's owner can answer it.")
	case r.ToID != "" && r.ToID != out.from.ID:
		return fault.Forbidden("REQUEST_NOT_YOURS", "That request is to another member.")
	}
	if response.GetApproved() && r.IsProposal && out.room.Allows(out.from.Role, manifest.WriteSurface) {
		if out.receipt.Applied, err = r.Apply(ctx, out.tx, out.from.Identity()); err != nil {
			return err
		}
	}
	out.receipt.Cursor, err = r.Answer(ctx, out.tx, out.from.Identity(), out.Payload)
	return err
}
