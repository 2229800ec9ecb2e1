package hook

import (
	"cmp"
	"context"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/payload"
)

const (
	// maxWaiting and maxWaitingBytes bound what a sender can store behind a paused bot.
	maxWaiting      = 1000
	maxWaitingBytes = 16 << 20
	// receiptsKept is how many of a sender's ids are remembered.
	receiptsKept = 10_000
	// confirmWithin keeps a daemon that is down from using up a sender's patience. GitHub has ten seconds.
	confirmWithin = 2 * time.Second

	sampleEvent = `{"test":true,"message":"The owner is trying this webhook. Nothing has happened."}`
)

var (
	errNoHook   = fault.NotFound(codeNotFound, "There is no webhook at this URL. It may have been deleted, or given a new one.")
	errTooLarge = fault.Invalid("HOOK_EVENT_TOO_LARGE", "The body is larger than 1 MiB, the limit of an event.")
	errNotGzip  = fault.Invalid("HOOK_EVENT_DAMAGED", "Content-Encoding says gzip, but the body cannot be unpacked.")
	errUnsigned = fault.Unauthenticated("HOOK_SIGNATURE_MISSING",
		"This webhook needs the header X-Hub-Signature-256. Give the sender the signing secret.")
	errBadSignature = fault.Unauthenticated("HOOK_SIGNATURE_INVALID",
		"X-Hub-Signature-256 does not fit the body. Check that the sender has the current signing secret.")
	errFull = fault.RateLimited(time.Minute, "Too many events wait for this webhook's bot already.")

	// These are reasons to ignore an event. The owner sees them among the recent events.
	errSwitchedOff = fault.Conflict("HOOK_DISABLED", "The webhook was switched off.")
	errPing        = fault.Conflict("HOOK_PING", "GitHub was checking that the webhook works. It does.")
	errRepeat      = fault.Conflict("HOOK_REPEAT", "An event with the same delivery id had come before.")
)

func readByToken(ctx context.Context, db sqlite.Querier, token string) (*hook, error) {
	h, err := sqlite.First(readHooks(ctx, db, `token_hash = ?`, digest(token)))
	if h == nil && err == nil {
		return nil, errNoHook
	}
	return h, err
}

func (s *Service) CheckHookToken(ctx context.Context, request *pb.CheckHookTokenRequest) (*pb.CheckHookTokenResponse, error) {
	h, err := readByToken(ctx, s.log, request.GetToken())
	if err != nil {
		return nil, err
	}
	asking, done := context.WithTimeout(rpc.WithPrincipal(ctx, rpc.Daemon), confirmWithin)
	defer done()
	// In doubt the event is kept, since many senders do not try again.
	if _, absence := s.world.Members(asking, h.holder); isGone(absence) {
		return nil, errNoHook
	}
	return &pb.CheckHookTokenResponse{MaxBytes: payload.MaxBytes}, nil
}

func (s *Service) ReceiveHookEvent(ctx context.Context, request *pb.ReceiveHookEventRequest) (*pb.ReceiveHookEventResponse, error) {
	h, err := readByToken(ctx, s.log, request.GetToken())
	if err != nil {
		return nil, err
	}
	headers := payload.Headers(request.GetHeaders())
	e := s.newEvent(ctx, h, len(request.GetBody()))
	if refusal := s.admit(h, request); refusal != nil {
		return nil, s.refuse(ctx, h, e, refusal)
	}
	content, err := headers.Unpack(request.GetBody())
	if err != nil {
		return nil, s.refuse(ctx, h, e, errNotGzip)
	} else if len(content) > payload.MaxBytes {
		return nil, s.refuse(ctx, h, e, errTooLarge)
	}
	body := payload.Read(headers, content)
	e.kind, e.text, e.size = headers.Type(), body.Text, len(content)
	uninteresting := whyUninteresting(h, body)

	id := e.id
	err = s.log.Write(ctx, func(tx *changelog.Tx) error {
		// The hook may have been deleted or switched off meanwhile.
		current, err := readByToken(ctx, tx, request.GetToken())
		if err != nil {
			return err
		}
		if isStored, err := e.isStored(ctx, tx); err != nil || isStored {
			return err
		}
		first, err := sqlite.First(sqlite.All(ctx, tx, sqlite.Column[string],
			`SELECT event_id FROM hook_receipts WHERE hook_id = ? AND delivery = ?`, h.id, digest(headers.DeliveryID())))
		switch {
		case err != nil:
			return err
		case first != "":
			id = first
			return e.storeAs(ctx, tx, pb.HookEventStatus_HOOK_EVENT_STATUS_IGNORED, errRepeat)
		case !current.GetEnabled():
			return e.storeAs(ctx, tx, pb.HookEventStatus_HOOK_EVENT_STATUS_IGNORED, errSwitchedOff)
		case uninteresting != nil:
			return e.storeAs(ctx, tx, pb.HookEventStatus_HOOK_EVENT_STATUS_IGNORED, uninteresting)
		}
		return take(ctx, tx, e, headers.DeliveryID())
	})
	if fault.Is(err, errFull.Code) {
		return nil, s.refuse(ctx, h, e, err)
	} else if err != nil {
		return nil, err
	}
	s.wake(h.id)
	return &pb.ReceiveHookEventResponse{Id: id}, nil
}

// admit counts a request only once it has shown the signature, so that nobody without it can use up the limit.
func (s *Service) admit(h *hook, request *pb.ReceiveHookEventRequest) error {
	switch headers := payload.Headers(request.GetHeaders()); {
	case request.GetTooLarge():
		return errTooLarge
	case h.GetSigned() && headers.Signature() == "":
		return errUnsigned
	case h.GetSigned() && !headers.Signs(request.GetBody(), h.GetSigningSecret()):
		return errBadSignature
	}
	return s.requests.Take(h.id)
}

// refuse shows the owner a refusal, with nothing that the sender wrote, and gives it back.
func (s *Service) refuse(ctx context.Context, h *hook, e event, refusal error) error {
	if s.refusals.Take(h.id) != nil {
		return refusal
	}
	e.kind, e.text = "", ""
	err := s.log.Write(ctx, func(tx *changelog.Tx) error {
		if _, err := readByToken(ctx, tx, h.token); err != nil {
			return err
		}
		return e.storeAs(ctx, tx, pb.HookEventStatus_HOOK_EVENT_STATUS_REFUSED, fault.From(refusal))
	})
	return cmp.Or(err, refusal)
}

// whyUninteresting is nil for an event that is worth a turn.
func whyUninteresting(h *hook, body payload.Payload) *fault.Error {
	if body.Headers.IsPing() {
		return errPing
	}
	for _, line := range h.GetFilter() {
		if condition, err := payload.ParseCondition(line); err != nil || !body.Meets(condition) {
			return fault.Conflict("HOOK_FILTERED", "It did not meet the filter: %s", line)
		}
	}
	return nil
}

// take stores an event for the hook's next turn. Only now does its delivery id count as seen, so an event
// that was refused or filtered out can be sent again once that is mended.
func take(ctx context.Context, tx *changelog.Tx, e event, deliveryID string) error {
	isFull, err := sqlite.One[bool](ctx, tx,
		`SELECT count(*) >= ? OR total(size) > ? FROM hook_events WHERE hook_id = ? AND status = 'waiting'`,
		maxWaiting, maxWaitingBytes-e.size, e.hook.id)
	if err != nil {
		return err
	}
	if isFull {
		return errFull
	}
	if err := e.storeAs(ctx, tx, pb.HookEventStatus_HOOK_EVENT_STATUS_WAITING, nil); err != nil || deliveryID == "" {
		return err
	}
	last, err := sqlite.One[int64](ctx, tx, `SELECT coalesce(max(number), 0) FROM hook_receipts WHERE hook_id = ?`, e.hook.id)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT INTO hook_receipts (hook_id, number, delivery, event_id) VALUES (?1, ?2, ?3, ?4);
		DELETE FROM hook_receipts WHERE hook_id = ?1 AND number <= ?2 - ?5`, e.hook.id, last+1, digest(deliveryID), e.id, receiptsKept)
}

func (s *Service) TestHook(ctx context.Context, request *pb.TestHookRequest) (*pb.TestHookResponse, error) {
	body := []byte(cmp.Or(request.GetBody(), sampleEvent))
	if len(body) > payload.MaxBytes {
		return nil, errTooLarge
	}
	read := payload.Read(nil, body)
	var stored *pb.HookEvent
	_, err := s.edit(ctx, request.GetHolder(), request.GetHookId(), func(tx *changelog.Tx, _ scope, h *hook) error {
		e := s.newEvent(ctx, h, len(body))
		e.kind, e.text, e.isTest = "test", read.Text, true
		isStored, err := e.isStored(ctx, tx)
		if err == nil && !isStored {
			err = take(ctx, tx, e, "")
		}
		if err != nil {
			return err
		}
		shown, err := sqlite.First(readEvents(ctx, tx, `id = ?`, e.id))
		stored = shown.HookEvent
		return err
	})
	return &pb.TestHookResponse{Event: stored}, err
}
