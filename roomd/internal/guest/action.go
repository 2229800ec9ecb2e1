package guest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/request"
	"bellteam/roomd/internal/surface"
)

// maxCards keeps one account from filling the owner's inbox.
const maxCards = 5

// ask opens an action request. The payload's "to" names who is asked. Without it that is the room's
// first bot, and in a room with none, every guest.
func (out *sending) ask(ctx context.Context) error {
	if proposal, err := surface.ParseProposal(out.GetPayload().GetText()); err != nil {
		return err
	} else if proposal != nil {
		return out.propose(ctx, proposal)
	}
	r := &request.Request{RoomID: out.RoomID, From: out.from.Sender(), ToID: field(out.GetPayload(), "to")}
	var err error
	if bot := out.askedBot(r.ToID); bot != nil {
		r.ToID, r.CardID, err = bot.GetId(), out.id, out.checkCards(ctx)
	} else {
		err = out.checkGrants(ctx, r.ToID)
	}
	if err == nil {
		err = r.Open(ctx, out.tx, out.GetPayload(), out.GetRefId(), request.Life)
	}
	out.result.Cursor = r.Cursor
	return err
}

// askedBot is never the host, which only talks.
func (out *sending) askedBot(to string) *pb.Identity {
	room := out.bots.room
	for _, bot := range slices.Insert(slices.Clone(room.GetMembers()), 0, room.GetRepresentative()) {
		if bot != nil && bot.GetId() != out.HostID && (to == "" || to == bot.GetId() || strings.EqualFold(to, bot.GetName())) {
			return bot
		}
	}
	return nil
}

func (out *sending) checkCards(ctx context.Context) error {
	waiting, err := request.CountCards(ctx, out.tx, out.from.AccountID)
	if waiting >= maxCards {
		return fault.Conflict("REQUEST_LIMIT", "%d of your requests wait for the owner, which is the limit. Wait for an answer.", maxCards)
	}
	return err
}

func (out *sending) checkGrants(ctx context.Context, to string) error {
	if to == "" {
		peers, granting, err := out.from.Peers(ctx, out.tx, member.RequestActions)
		if err == nil && (peers == 0 || granting < peers) {
			err = fault.Forbidden("CAPABILITY_MISSING", `Not every other member grants request_actions. Ask one that does, with its member_id as the payload's "to".`)
		}
		return err
	}
	switch asked, err := member.Get(ctx, out.tx, out.RoomID, to); {
	case err != nil:
		return err
	case asked == nil || !asked.IsActive() || asked.ID == out.from.ID:
		return fault.Invalid(codePayloadInvalid, `The payload's "to" must be the member_id of another guest, or of a bot that is not the host.`)
	case !asked.Grants(member.RequestActions):
		return fault.Forbidden("CAPABILITY_MISSING", "That member does not grant request_actions. Nothing was sent.")
	}
	return nil
}

func (out *sending) answer(ctx context.Context) error {
	response := new(gp.ActionResponse)
	if err := wire.FromJSON(out.GetPayload(), response); err != nil {
		return err
	} else if response.Approved == nil {
		return fault.Invalid(codePayloadInvalid, "An action_response needs approved, true or false.")
	}
	r, err := request.Find(ctx, out.tx, out.RoomID, out.GetRefId())
	switch err := cmp.Or(err, text.Check(text.Rule{Key: "result", Code: codePayloadInvalid, Value: response.GetResult(), Max: 2000})); {
	case err != nil:
		return err
	case r == nil || !out.from.Reads(r.Cursor):
		return fault.Conflict("REQUEST_NOT_OPEN", "ref_id must be the cursor of an action_request. This one is none, or is already answered.")
	case r.From.GetMemberId() == out.from.ID:
		return fault.Forbidden("REQUEST_IS_YOURS", "You cannot answer your own request.")
	case r.CardID != "":
		return fault.Forbidden("OWNER_REQUIRED", "That request is to a bot or to the owner, so only the server's owner can answer it.")
	case r.ToID != "" && r.ToID != out.from.ID:
		return fault.Forbidden("REQUEST_NOT_YOURS", "That request is to another member.")
	}
	if response.GetApproved() {
		if out.result.Applied, err = out.approve(ctx, r); err != nil {
			return err
		}
	}
	out.result.Cursor, err = r.Answer(ctx, out.tx, out.from.Sender(), out.GetPayload())
	return err
}
