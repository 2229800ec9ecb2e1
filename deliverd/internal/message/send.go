// Package message serves the direct conversations: the owner with a bot, and bots with each other.
package message

import (
	"cmp"
	"context"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/content/attachment"
	"bellteam/internal/content/picture"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/quote"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves MessageService and DeliveryService.
type Service struct {
	runner.Runner
	Log        *changelog.Log
	Bots       *bot.Store
	Owner      *owner.Service
	Dispatcher *delivery.Dispatcher
}

// draft is a message that has been checked and not yet saved.
type draft struct {
	id     string
	from   *pb.Identity
	text   string
	via    string
	key    string   // The owner's Idempotency-Key.
	images []string // Their URLs.
	files  []*pb.Attachment
	quote  *pb.Quote
	// forOwner marks a bot's words that stand on the owner's side of the chat, under the bot's name.
	forOwner bool
}

// SendMessage sends from the calling bot, else from the owner.
func (s Service) SendMessage(ctx context.Context, request *pb.SendMessageRequest) (*pb.SendMessageResponse, error) {
	caller := rpc.PrincipalOf(ctx)
	id := rpc.DeriveID("message", caller.BotID, request.GetTarget(), cmp.Or(request.GetIdempotencyKey(), rpc.RequestID(ctx)))
	receipt, err := s.Dispatcher.Await(ctx, id)
	if fault.Is(err, delivery.CodeNotFound) {
		if caller.IsBot() {
			receipt, err = s.sendFromBot(ctx, id, caller, request)
		} else {
			receipt, err = s.sendFromOwner(ctx, id, request)
		}
	}
	if err == nil && request.GetForOwner() {
		receipt.From = owner.ID
	}
	return &pb.SendMessageResponse{Receipt: receipt}, err
}

func (s Service) sendFromOwner(ctx context.Context, id string, request *pb.SendMessageRequest) (*pb.Receipt, error) {
	target, err := s.Bots.Get(ctx, request.GetTarget())
	if err != nil {
		return nil, err
	}
	via, err := text.Via(request.GetVia())
	if err != nil {
		return nil, err
	}
	d := draft{id: id, from: s.Owner.Identity(ctx), text: request.GetMessage(), via: via, key: request.GetIdempotencyKey()}
	if d.quote, err = quote.For(ctx, request, timeline.Of(s.Log, target.GetId()), bot.Identity(target)); err != nil {
		return nil, err
	}
	d, err = s.compose(d, request.GetImages(), attachment.Offer{Uploads: request.GetFiles()})
	if err != nil {
		return nil, err
	}
	return s.deliver(ctx, d, target, pb.Cause_CAUSE_OWNER, func(tx *changelog.Tx) error {
		return timeline.Add(ctx, tx, target.GetId(), d.outgoing())
	})
}

func (s Service) sendFromBot(
	ctx context.Context, id string, caller rpc.Principal, request *pb.SendMessageRequest,
) (*pb.Receipt, error) {
	sender, err := s.Bots.Get(ctx, caller.BotID)
	if err != nil {
		return nil, err
	}
	var target *pb.Bot
	if request.GetTarget() != owner.ID || request.GetForOwner() {
		if target, err = s.Bots.Find(ctx, request.GetTarget()); err != nil {
			return nil, err
		}
		if target.GetId() == sender.GetId() {
			return nil, fault.Invalid("BOT_TARGET_INVALID", "That is you. Name another bot, or \"user\" for the owner.")
		}
	}
	var uploads []*pb.Upload
	if request.GetImagePath() != "" {
		upload, err := picture.FromBot(ctx, s.Runner, request.GetImagePath())
		if err != nil {
			return nil, err
		}
		uploads = append(uploads, upload)
	}
	d, err := s.compose(draft{id: id, from: bot.Identity(sender), text: request.GetMessage()}, uploads,
		attachment.Offer{BotPath: request.GetFilePath(), SeatID: caller.SeatID})
	d.forOwner, d.via = request.GetForOwner(), sender.GetProfile().GetHarness()
	switch {
	case err != nil:
		return nil, err
	case target == nil:
		return s.tellOwner(ctx, d, caller.SeatID)
	case d.forOwner:
		return s.deliver(ctx, d, target, pb.Cause_CAUSE_BOT, func(tx *changelog.Tx) error {
			return timeline.Add(ctx, tx, target.GetId(), d.outgoing())
		})
	}
	return s.deliver(ctx, d, target, pb.Cause_CAUSE_BOT, func(tx *changelog.Tx) error {
		if err := timeline.Add(ctx, tx, sender.GetId(), d.peer(pb.Direction_DIRECTION_SENT, bot.Identity(target))); err != nil {
			return err
		}
		return timeline.Add(ctx, tx, target.GetId(), d.peer(pb.Direction_DIRECTION_RECEIVED, d.from))
	})
}

// compose checks a message and keeps its images and files.
func (s Service) compose(d draft, uploads []*pb.Upload, files attachment.Offer) (_ draft, err error) {
	if d.text, err = text.Message(d.text, len(uploads) > 0 || !files.IsEmpty() || d.quote.GetForwarded()); err != nil {
		return d, err
	}
	images, err := picture.Keep(s.Root, d.from.GetId(), d.id, uploads)
	if err != nil {
		return d, s.Log.Explain(err)
	}
	d.images = images.URLs()
	if d.files, err = attachment.Keep(s.Root, d.from.GetId(), d.id, files); err != nil {
		images.Discard()
	}
	return d, s.Log.Explain(err)
}

func (s Service) deliver(
	ctx context.Context, d draft, target *pb.Bot, cause pb.Cause, show func(*changelog.Tx) error,
) (*pb.Receipt, error) {
	labels := attachment.Labels(d.files)
	if d.forOwner {
		labels = append(labels, &pb.Label{Name: "note", Value: prompt.RelayNote})
	}
	return s.Dispatcher.Deliver(ctx,
		&pb.Delivery{Id: d.id, BotId: target.GetId(), Cause: cause},
		&pb.Envelope{From: d.from, Text: d.text, ImagePaths: picture.Paths(d.images), Labels: labels, Quote: d.quote}, show)
}

// tellOwner puts a bot's message in its chat. It needs no delivery.
func (s Service) tellOwner(ctx context.Context, d draft, seatID string) (*pb.Receipt, error) {
	receipt := &pb.Receipt{Delivery: pb.Acceptance_ACCEPTANCE_DELIVERED, DeliveryId: d.id, From: d.from.GetId(), Target: owner.ID}
	return receipt, s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if _, err := timeline.Get(ctx, tx, d.from.GetId(), d.id); !fault.Is(err, timeline.CodeNotFound) {
			return err
		}
		item := d.incoming()
		if item.Answers, err = delivery.MarkAnswered(ctx, tx, seatID); err != nil {
			return err
		}
		return timeline.Add(ctx, tx, d.from.GetId(), item)
	})
}

// ResendMessage sends the owner's failed message again. The new id follows from the old one, so two
// taps on Resend send it once.
func (s Service) ResendMessage(ctx context.Context, request *pb.ResendMessageRequest) (*pb.ResendMessageResponse, error) {
	target, err := s.Bots.Get(ctx, request.GetBotId())
	if err != nil {
		return nil, err
	}
	failed, err := timeline.Get(ctx, s.Log, target.GetId(), request.GetMessageId())
	if err != nil {
		return nil, err
	}
	if failed.GetDirection() != pb.Direction_DIRECTION_OUTGOING || failed.GetDelivery() != pb.DeliveryState_DELIVERY_STATE_FAILED {
		return nil, fault.Conflict("MESSAGE_NOT_FAILED", "Only a message of the owner's that has failed can be sent again.")
	}
	d := draft{
		id:     rpc.DeriveID("resend", failed.GetId()),
		from:   s.Owner.Identity(ctx),
		text:   failed.GetMessage(),
		via:    failed.GetVia(),
		images: failed.GetImageUrls(),
		files:  failed.GetFiles(),
		quote:  failed.GetQuote(),
	}
	if author := failed.GetSentBy(); author != nil {
		d.from, d.forOwner = author, true
	}
	receipt, err := s.deliver(ctx, d, target, pb.Cause_CAUSE_OWNER, func(tx *changelog.Tx) error {
		if err := timeline.Update(ctx, tx, failed.GetId(), func(item *pb.Item) { item.ResentAs = d.id }); err != nil {
			return err
		}
		return timeline.Add(ctx, tx, target.GetId(), d.outgoing())
	})
	return &pb.ResendMessageResponse{Receipt: receipt}, err
}
